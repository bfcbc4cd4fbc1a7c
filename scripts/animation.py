"""Retake the README's animation from the real app: `python -m scripts.animation`."""

from collections.abc import Iterator
from io import BytesIO

from PIL import Image
from playwright.sync_api import Page

from benchmarks.live_app import ROOT, chromium, laptop_page, node_position, serve


def tour(page: Page) -> Iterator[int]:
    """Yields how many milliseconds each state stays on screen."""
    page.wait_for_selector(".gatviz[data-focus]")
    yield 2200
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        yield 1000
    neighbour = page.locator(".gatviz").evaluate("element => element.view.scene.nodes[1].id")
    page.mouse.move(*node_position(page, neighbour))
    yield 1400
    page.mouse.click(*node_position(page, neighbour))
    page.wait_for_selector(f'.gatviz[data-focus="{neighbour}"]')
    yield 1600
    page.get_by_role("radio", name="2", exact=True).click()
    page.wait_for_selector(".gatviz.wide")
    yield 1800
    page.get_by_role("link", name="Molecules").click()
    page.get_by_text("log mol/L").first.wait_for()
    page.get_by_role("button", name="Contribution").click()
    yield 2400
    page.get_by_role("link", name="Diagnose").click()
    page.get_by_role("combobox", name="Data set").wait_for()
    page.get_by_text("controls").first.wait_for()
    yield 3000


if __name__ == "__main__":
    frames, durations = [], []
    with serve() as url, chromium() as browser:
        page = laptop_page(browser)
        page.goto(url)
        for duration in tour(page):
            page.wait_for_timeout(1200)
            frames.append(Image.open(BytesIO(page.screenshot())))
            durations.append(duration)
    frames[0].save(
        ROOT / "docs" / "tour.webp",
        append_images=frames[1:],
        duration=durations,
        loop=0,
        lossless=True,
    )

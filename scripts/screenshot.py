"""Retake the README's picture from the real app: `python -m scripts.screenshot`."""

from benchmarks.live_app import ROOT, chromium, laptop_page, serve

if __name__ == "__main__":
    with serve() as url, chromium() as browser:
        page = laptop_page(browser)
        page.goto(url)
        page.wait_for_selector(".gatviz[data-focus]")
        page.wait_for_timeout(1000)
        page.screenshot(path=ROOT / "docs" / "explore.png")

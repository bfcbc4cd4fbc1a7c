"""How quickly the app responds, in Chromium, with the shipped PubMed models.

python -m benchmarks.interaction
"""

import random
import statistics
import time

from playwright.sync_api import Page

from benchmarks.live_app import chromium, laptop_page, node_position, serve

LAUNCHES, CLICKS = 3, 40
FRAME_MS = 1000 / 60
HUB = 11450

# Each time runs from the input event until the frame that shows its result has been rendered.
_STOPWATCH = """(element) => {
    window.times = [];
    let start;
    const begin = (event) => { if (event.type === window.trigger) start = event.timeStamp; };
    for (const type of ["pointerup", "keydown", "pointermove"]) addEventListener(type, begin, true);
    const stop = () => times.push(performance.now() - start);
    for (const method of ["show", "choose", "hover"]) {
        const original = element.view[method].bind(element.view);
        element.view[method] = (...values) => {
            original(...values);
            if (method === window.timed) requestAnimationFrame(() => setTimeout(stop));
        };
    }
}"""


def main() -> None:
    with chromium() as browser:
        launches = []
        for _ in range(LAUNCHES):
            page, start = laptop_page(browser), time.perf_counter()
            with serve() as url:
                _open(page, url)
                launches.append(1000 * (time.perf_counter() - start))
                page.close()
        print("| Interaction | Median | p95 | Median in frames |\n|---|---|---|---|")
        _report("First picture after launch", launches)
        with serve() as url:
            page = laptop_page(browser)
            _open(page, url)
            page.locator(".gatviz").evaluate(_STOPWATCH)
            _measure(page, "one hop")
            page.get_by_role("radio", name="2", exact=True).click()
            page.wait_for_selector(".gatviz.wide")
            _measure(page, "two hops")


def _open(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector(".gatviz[data-focus]")


def _measure(page: Page, label: str) -> None:
    rng = random.Random(0)
    _arm(page, "show", "pointerup")
    for count in range(CLICKS):
        page.mouse.click(*node_position(page, rng.choice(_neighbours(page))))
        _wait_for(page, count + 1)
        # Two clicks close together would be a double click.
        page.wait_for_timeout(350)
    _report(f"Node click on a random walk, {label}", page.evaluate("times"))

    page.get_by_placeholder("Go to node").fill(str(HUB))
    page.keyboard.press("Enter")
    page.wait_for_selector(f'.gatviz[data-focus="{HUB}"]')
    page.wait_for_timeout(500)
    size = page.locator(".gatviz").evaluate("element => element.view.scene.nodes.length")
    _arm(page, "choose", "keydown")
    for count in range(CLICKS):
        page.keyboard.press("ArrowRight")
        _wait_for(page, count + 1)
    _report(f"Head switch, {size} nodes", page.evaluate("times"))
    _arm(page, "hover", "pointermove")
    for count, node in enumerate(_neighbours(page)):
        page.mouse.move(*node_position(page, node))
        _wait_for(page, count + 1)
    _report(f"Hover, {size} nodes", page.evaluate("times"))


def _neighbours(page: Page) -> list[int]:
    edges = page.locator(".gatviz").evaluate("element => element.view.scene.edges")
    return [edge["sender"] for edge in edges if edge["role"] == "in" and not edge["ring"]]


def _arm(page: Page, method: str, trigger: str) -> None:
    page.evaluate(
        "([timed, trigger]) => Object.assign(window, { timed, trigger, times: [] }) && 0",
        [method, trigger],
    )


def _wait_for(page: Page, count: int) -> None:
    page.wait_for_function(f"times.length >= {count}", polling=100)


def _report(what: str, times: list[float]) -> None:
    median, p95 = (
        statistics.median(times),
        statistics.quantiles(times, n=20, method="inclusive")[-1],
    )
    print(f"| {what} | {median:.0f} ms | {p95:.0f} ms | {median / FRAME_MS:.1f} |", flush=True)


if __name__ == "__main__":
    main()

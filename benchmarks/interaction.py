"""How quickly the app responds, in Chromium, with the shipped PubMed models.

python -m benchmarks.interaction
"""

import random
import re
import statistics
import time
from collections import defaultdict
from functools import partial
from typing import Any

from playwright.sync_api import Browser, Page
from pyvis.network import Network

from benchmarks.live_app import chromium, laptop_page, node_position, serve
from benchmarks.timing import p95, seconds

LAUNCHES, CLICKS = 3, 40
FRAME_MS = 1000 / 60
HUB, READING_MS = 11450, 2000
# What shows that a page is there.
PAGES = {
    "Diagnose": ".js-plotly-plot .annotation-text",
    "Molecules": ".what:has-text('log mol/L')",
    "Train": "text=Press Train",
    "Learn": ".gatviz.brief[data-focus]",
}
_RELOAD_IFRAME = """(srcdoc) => new Promise((done) => {
    const onload = () => requestAnimationFrame(() => setTimeout(done));
    Object.assign(document.querySelector("iframe"), { onload, srcdoc });
})"""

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
    print("| Interaction | Median | p95 | Median in frames |\n|---|---|---|---|")
    with chromium() as browser:
        _launches(browser)
        with serve() as url:
            page = laptop_page(browser)
            _open(page, url)
            page.locator(".gatviz").evaluate(_STOPWATCH)
            _what_if(page)
            _switch_models(page)
            _measure(page, "one hop")
            page.get_by_role("radio", name="2", exact=True).click()
            page.wait_for_selector(".gatviz.wide")
            _measure(page, "two hops")


def _launches(browser: Browser) -> None:
    """Each page's first visit after a launch, when nothing is cached."""
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(LAUNCHES):
        page, start = laptop_page(browser), time.perf_counter()
        with serve() as url:
            _open(page, url)
            times["First picture after launch"].append(1000 * (time.perf_counter() - start))
            for name, shown in PAGES.items():
                page.wait_for_timeout(READING_MS)
                taken = seconds(partial(_visit, page, name, shown))
                times[f"First visit to {name}"].append(1000 * taken)
            page.close()
    for what, values in times.items():
        _report(what, values)


def _visit(page: Page, name: str, shown: str) -> None:
    page.get_by_role("link", name=name).click()
    _until_there(page, shown)


def _until_there(page: Page, selector: str) -> None:
    """Playwright's own wait backs off to half a second between looks."""
    deadline = time.perf_counter() + 60
    while not page.locator(selector).count():
        if time.perf_counter() > deadline:
            raise TimeoutError(selector)
        time.sleep(0.04)


def _what_if(page: Page) -> None:
    _arm(page, "show", "keydown")
    menu = page.get_by_label("What if")
    for count in range(CLICKS // 2):
        # The menu's list is the system's own, so a key stands in for the click on it.
        menu.evaluate(
            """(menu, index) => {
                dispatchEvent(new KeyboardEvent("keydown"));
                menu.selectedIndex = 1 + (index % (menu.length - 1));
                menu.dispatchEvent(new Event("change"));
            }""",
            count,
        )
        _wait_for(page, 2 * count + 1)
        page.get_by_role("button", name="Undo").press("Enter")
        _wait_for(page, 2 * count + 2)
    _report("What-if change", page.evaluate("times")[::2])


def _switch_models(page: Page) -> None:
    _arm(page, "show", "pointerup")
    for count, name in enumerate(("GAT", "GCN", "Uniform", "GATv2")):
        page.get_by_role("combobox", name="Model").click()
        page.get_by_role("option", name=name, exact=True).click()
        _wait_for(page, count + 1)
        page.wait_for_timeout(500)
    _report("Switch to another shipped model", page.evaluate("times"))


def _pyvis_in_an_iframe(page: Page) -> list[float]:
    """The usual way to change head, at its best: the same picture, with physics off."""
    scene = page.locator(".gatviz").evaluate("element => element.view.scene")
    host = page.context.new_page()
    host.set_content("<iframe width=1200 height=600></iframe>")

    def render(view: Any) -> None:
        network, strand = Network(directed=True, cdn_resources="in_line"), _strand(scene, view)
        for node in scene["nodes"]:
            network.add_node(node["id"], x=node["at"][0], y=node["at"][1], size=node["size"])
        for edge, width, colour in zip(scene["edges"], *strand, strict=True):
            network.add_edge(edge["sender"], edge["receiver"], width=width, color=colour)
        network.toggle_physics(False)
        # pyvis links to a stylesheet and a script on the web, which the picture does not need.
        html = re.sub(r'(href|src)="https?://[^"]*"', "", network.generate_html())
        host.evaluate(_RELOAD_IFRAME, html)

    heads = [view for view in scene["views"] if isinstance(view["head"], int)]
    times = [1000 * seconds(partial(render, view)) for view in heads]
    host.close()
    return times


def _strand(scene: Any, view: Any) -> tuple[list[float], list[str]]:
    (strand,) = scene["styles"][view["left"]]["strands"]
    return strand["widths"], [scene["colours"][colour] for colour in strand["colours"]]


def _open(page: Page, url: str) -> None:
    page.goto(url)
    _until_there(page, ".gatviz[data-focus]")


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
    _arm(page, "show", "pointerup")
    for count in range(CLICKS // 4):
        page.mouse.click(*node_position(page, _neighbours(page)[count]))
        _wait_for(page, 2 * count + 1)
        page.get_by_role("button", name="Back").click()
        _wait_for(page, 2 * count + 2)
        page.wait_for_timeout(350)
    _report(f"Node click to a hub, {size} nodes", page.evaluate("times")[1::2])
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
    _report(f"Head switch as pyvis HTML in an iframe, {size} nodes", _pyvis_in_an_iframe(page))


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
    median = statistics.median(times)
    print(
        f"| {what} | {median:.0f} ms | {p95(times):.0f} ms | {median / FRAME_MS:.1f} |", flush=True
    )


if __name__ == "__main__":
    main()

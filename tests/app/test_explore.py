import re
import socket

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import node_position
from tests.driving import choose, enter, pixels, press, scene_of, settle

pytestmark = pytest.mark.browser


def test_the_first_screen_shows_attention_that_helps(explore):
    expect(explore.get_by_text("test accuracy on the full split")).to_contain_text("Running on the")
    expect(explore.locator(".prediction-card.right")).to_contain_text("GATv2")
    expect(explore.locator(".prediction-card.wrong")).to_contain_text("GCN")
    scene = scene_of(explore)
    assert max(scene["views"][scene["start"]]["ratios"]) > 2
    for part in (".panel", ".table", ".key"):
        box = explore.locator(part).last.bounding_box()
        assert box["y"] + box["height"] <= 768


def test_the_canvas_shows_the_scenes_colours(explore):
    scene = scene_of(explore)
    view = scene["views"][scene["start"]]
    for panel, key in enumerate((view["left"], "gcn")):
        strand = scene["styles"][key]["strands"][0]
        drops = [
            k for k, edge in enumerate(scene["edges"]) if edge["role"] == "in" and not edge["ring"]
        ]
        widest = max(drops, key=strand["widths"].__getitem__)
        found = explore.locator(".gatviz").evaluate(
            """(element, [panel, { tail, tip }]) => {
                const { network, canvas } = element.view.panels[panel];
                const [x, y] = [0, 1].map((axis) => 0.75 * tail[axis] + 0.25 * tip[axis]);
                const at = network.canvasToDOM({ x, y });
                const context = canvas.querySelector("canvas").getContext("2d");
                return [...context.getImageData(at.x, at.y, 1, 1).data];
            }""",
            [panel, scene["edges"][widest]],
        )
        assert f"#{bytes(found[:3]).hex()}" == scene["colours"][strand["colours"][widest]]


def test_click_go_back_and_search(explore):
    scene, title = scene_of(explore), explore.locator(".gatviz h2")
    expect(explore.get_by_role("button", name="Back")).to_be_disabled()
    for panel in (0, 1):
        neighbour = scene["nodes"][1 + panel]["id"]
        explore.mouse.click(*node_position(explore, neighbour, panel))
        expect(title).to_have_text(f"Node {neighbour}")
        explore.get_by_role("button", name="Back").click()
        expect(title).to_have_text(scene["title"])
        settle(explore)
    enter(explore, "Go to node", "99999")
    expect(explore.locator(".problem")).to_contain_text("Choose from 0 to 19716")
    enter(explore, "Go to node", "11450")
    expect(explore.locator(".caption").first).to_contain_text("Hidden: 131 neighbours")
    for _ in range(5):
        explore.locator(".scroller").evaluate("element => element.scrollTo(0, 1e6)")
        explore.wait_for_timeout(100)
    expect(explore.locator("tbody tr")).to_have_count(172)


def test_heads_and_hover_need_no_server(page, app):
    sent = []
    page.on("websocket", lambda ws: ws.on("framesent", lambda frame: sent.append(frame)))
    page.goto(app)
    heading = page.locator(".heading").first
    page.get_by_role("button", name="Layer 0, head 0").click()
    settle(page)
    node = scene_of(page)["nodes"][2]["id"]
    sent.clear()
    before, gcn, place = pixels(page, 0), pixels(page, 1), node_position(page, node)
    page.keyboard.press("ArrowRight")
    expect(heading).to_contain_text("Layer 0, head 1")
    page.keyboard.press("ArrowDown")
    expect(heading).to_contain_text("Layer 1, head 1")
    assert pixels(page, 0) != before
    assert (pixels(page, 1), node_position(page, node)) == (gcn, place)
    page.mouse.move(*place)
    expect(page.locator("tr.lit td").first).to_have_text(str(node))
    expect(page.locator(".tooltip")).to_contain_text(f"hears {node}")
    assert pixels(page, 1) != gcn
    page.get_by_role("button", name="Layer 1, all heads").click()
    expect(page.locator(".legend").first).to_contain_text("Hue is the head")
    page.get_by_role("button", name="Difference").click()
    expect(page.locator(".legend").last).to_contain_text("than GCN")
    assert sent == []


def test_the_table_sorts(explore):
    explore.get_by_role("button", name="H2").click()
    values = [
        float(text.lstrip("<"))
        for text in explore.locator("tbody td:nth-child(5)").all_inner_texts()
    ]
    assert values == sorted(values, reverse=True)
    assert sum(values) == pytest.approx(1, abs=0.01)


def test_the_papers_recipe_is_one_click_away_and_called_flat(explore):
    press(explore, "Paper", "radio")
    expect(explore.get_by_text("on the public split")).to_contain_text("attention moves 6%")
    choose(explore, "Model", "GAT")
    expect(explore.get_by_text("on the public split")).to_contain_text("nearly flat")
    choose(explore, "Magnify", "16×")
    expect(explore.locator(".legend").first).to_contain_text("magnified 16×")
    press(explore, "2", "radio")
    expect(explore.locator(".heading").first).to_contain_text("Both hops: layer")


def test_two_models_side_by_side(explore):
    choose(explore, "Beside it", "GAT (paper)")
    expect(explore.locator(".heading strong")).to_have_text(["GATv2", "GAT"])
    expect(explore.get_by_text("on the full split")).to_contain_text("on the public split")


def test_other_bundled_data(explore):
    choose(explore, "Data set", "CiteSeer")
    press(explore, "Plus random", "radio")
    expect(explore.get_by_text("CiteSeer with random edges")).to_be_visible()
    expect(explore.locator(".key")).to_contain_text("planted")
    choose(explore, "Data set", "Dictionary lookup")
    expect(explore.locator(".gatviz h2")).to_have_text(re.compile(r"Node [A-J]\?"))
    expect(explore.get_by_text("Graph (test set)")).to_be_visible()


def test_the_hosts_models_are_offered(explore):
    choose(explore, "Data set", "Karate club")
    choose(explore, "Model", "GAT, **teacher**")
    expect(explore.locator(".heading strong").first).to_have_text("GAT")


def test_a_failed_download_says_what_to_do(explore):
    choose(explore, "Data set", "Cora (needs a download)")
    expect(explore.get_by_role("alert")).to_contain_text("Could not download Cora")
    expect(explore.get_by_role("button", name="Try again")).to_be_visible()


def test_the_app_listens_on_one_loopback_address_only(app):
    with socket.socket() as client:
        assert client.connect_ex(("127.0.0.2", int(app.rpartition(":")[2]))) != 0

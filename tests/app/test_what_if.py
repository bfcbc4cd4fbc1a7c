"""Changes, the finders and the steps, in the browser."""

import numpy as np
import pytest
from playwright.sync_api import expect

import gatviz
from tests.driving import choose, press, scene_of, settle

pytestmark = pytest.mark.browser


def change(page, text):
    settle(page)
    page.get_by_label("What if").select_option(label=text)
    expect(page.locator(".chip").last).to_contain_text(text)


def test_changes_stack_show_before_and_after_and_are_undone(explore, dataset):
    before = scene_of(explore)
    node, other = before["focus"], before["nodes"][1]["id"]
    change(explore, f"Remove edge {other} – {node}")
    change(explore, "Make layer 1 uniform")
    expect(explore.locator(".who b")).to_have_text(["True", "GATv2", "Before"])
    expect(explore.locator(".caption").first).to_contain_text("Flat")
    changes = [f"edge.{other}.{node}", "uniform.1"]
    after = gatviz.record(
        gatviz.load_model("pubmed-gatv2"), dataset("pubmed"), nodes=[node], changes=changes
    )
    expect(explore.locator(".who").nth(1)).to_contain_text(f"{after.prediction.max():.0%} sure")
    assert scene_of(explore)["nodes"] == before["nodes"]
    for left in (1, 0):
        explore.get_by_role("button", name="Undo").first.click()
        expect(explore.locator(".chip")).to_have_count(left)
    assert scene_of(explore)["views"] == before["views"]


def test_contribution_and_flow_have_their_own_legends(explore):
    press(explore, "Flow")
    expect(explore.locator(".legend").last).to_contain_text("Attention carried")
    press(explore, "Contribution")
    explore.get_by_label("Contributions to").select_option(label="To Type 1 diabetes")
    expect(explore.get_by_role("button", name="Push")).to_have_attribute(
        "title", "How far it pushes Type 1 diabetes up or down."
    )


def test_a_list_and_the_map_open_a_node(explore):
    press(explore, "Find")
    choose(explore, "List", "Wrong where GCN is right")
    explore.get_by_role("button").filter(has_text=", layer").first.click()
    expect(explore.locator(".prediction-card.wrong")).to_contain_text("GATv2")
    title = explore.locator(".gatviz h2").inner_text()
    press(explore, "Map")
    point = explore.locator(".scatterlayer .point").first
    point.hover(force=True)
    explore.wait_for_timeout(500)
    point.click(force=True)
    expect(explore.locator(".gatviz h2")).not_to_have_text(title)


def test_steps_follow_the_head_add_up_and_light_the_picture(explore):
    press(explore, "Step by step")
    explore.get_by_role("button", name="Layer 0, head 2").click()
    expect(explore.locator(".steps strong")).to_have_text("Layer 0, head 2")
    press(explore, "4 Weighted sum")
    explore.get_by_label("Channel").fill("5")
    lines = explore.locator(".side").first.locator(".line")
    *rows, total = (
        [float(t.replace("−", "-")) for t in line.locator(".number").all_inner_texts()]
        for line in lines.all()
    )
    weights, values, _ = np.array(rows).T
    assert weights @ values == pytest.approx(total[0], abs=0.01)
    assert total[0] == pytest.approx(
        scene_of(explore)["steps"]["steps"][3]["own"][-1]["vector"][5], abs=1e-3
    )
    lines.nth(2).locator(".number").first.hover()
    expect(explore.locator(".senders > :not(.dim)")).to_have_count(1)
    expect(explore.locator("tr.lit td").first).to_have_text(
        lines.nth(2).locator(".label").inner_text()
    )

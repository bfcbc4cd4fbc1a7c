import pytest
from playwright.sync_api import expect

from tests.driving import press, scene_of, settle

pytestmark = pytest.mark.browser


def test_the_output_and_the_steps_head_survive_a_reload(explore):
    press(explore, "Contribution")
    explore.get_by_label("Contributions to").select_option(label="To Type 1 diabetes")
    explore.wait_for_url("**output=*")
    explore.get_by_role("button", name="Layer 0, head 2").click()
    press(explore, "Step by step")
    expect(explore.locator(".steps strong")).to_have_text("Layer 0, head 2")
    explore.get_by_role("button", name="Layer 0, mean of heads").click()
    explore.wait_for_url("**head=mean*")
    settle(explore)
    before = scene_of(explore)
    explore.reload()
    expect(explore.locator(".steps strong")).to_have_text("Layer 0, head 2")
    assert scene_of(explore)["output"] == before["output"]

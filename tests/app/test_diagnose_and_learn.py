import re

import pytest
from playwright.sync_api import expect

from benchmarks.live_app import ROOT
from gatviz.lessons import LESSONS, lesson
from tests.driving import choose, menu, press, settle

pytestmark = pytest.mark.browser


def test_diagnose_opens_on_the_model_in_view_and_gives_a_verdict(explore):
    choose(explore, "Data set", "Dictionary lookup")
    explore.get_by_role("link", name="Diagnose").click()
    expect(explore.get_by_text("Attention matters here")).to_be_visible()
    expect(explore.locator(".xtitle").filter(has_text="Accuracy gained")).to_be_visible()
    expect(menu(explore, "Data set")).to_have_value("Dictionary lookup")
    for section, title in (
        ("Heads", "Static ranking"),
        ("Preferences", "sender's degree"),
        ("Explanations", "Paired lead"),
    ):
        press(explore, section, "radio")
        expect(explore.locator(".annotation-text").filter(has_text=title)).to_be_visible()


def test_seeds_are_compared_once_another_is_trained(page, app):
    page.goto(f"{app}/diagnose?data=karate&section=seeds")
    settle(page)
    page.get_by_role("button", name="Train another seed").last.dblclick()
    expect(page.get_by_text("Training seed").first).to_be_visible()
    page.reload()
    expect(page.get_by_role("cell", name=re.compile(r"0 and \d"))).to_have_count(2)
    expect(page.locator(".xtitle").filter(has_text="Test accuracy")).to_be_visible()
    page.goto(f"{app}/train")
    expect(menu(page, "Run")).to_have_value(re.compile("Run 1:"))


def test_every_lesson_shows_and_checks(page, app):
    page.goto(f"{app}/learn")
    for name in LESSONS:
        check = lesson(name).check
        expect(page.get_by_role("heading", name=lesson(name).question)).to_be_visible()
        settle(page)
        expect(page.locator(".gatviz[data-focus], .js-plotly-plot").first).to_be_visible()
        if not page.get_by_test_id("stRadio").is_visible():
            page.get_by_text("Check yourself").click()
        page.get_by_test_id("stRadio").get_by_text(check.answers[check.right], exact=True).click()
        expect(page.get_by_text("Right.")).to_be_visible()
        if name != [*LESSONS][-1]:
            press(page, "Next")


def test_a_lessons_link_sets_its_dials_and_a_key_moves_them(page, app):
    page.goto(f"{app}/learn?lesson=by_hand&ax=0")
    expect(page.get_by_text("A gives B a weight of")).to_contain_text("0.20")
    page.get_by_role("slider").nth(2).press("ArrowRight")
    expect(page).to_have_url(f"{app}/learn?lesson=by_hand&ax=0.5")


def test_every_link_in_the_teachers_plan_opens_as_written(page, app):
    plan = (ROOT / "docs" / "teaching.md").read_text("utf-8").partition("For home")[0]
    for link in re.findall(r"\(http://localhost:8501(.*?)\)", plan):
        page.goto(app + link)
        ready = page.locator(".gatviz[data-focus], .js-plotly-plot")
        expect(ready.or_(page.get_by_text("Press Train")).first).to_be_visible()
        assert not page.get_by_test_id("stToast").count(), link

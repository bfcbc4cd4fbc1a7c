"""Doing in the browser what a user does."""

from playwright.sync_api import expect


def scene_of(page):
    return page.locator(".gatviz").evaluate("element => element.view.scene")


def settle(page):
    page.wait_for_timeout(250)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def menu(page, label):
    return page.get_by_role("combobox", name=label)


def choose(page, label, option):
    settle(page)
    menu(page, label).click()
    menu(page, label).fill(option)
    page.get_by_role("option", name=option, exact=True).click()
    settle(page)


def enter(page, label, text):
    settle(page)
    field = page.locator(f'input[aria-label="{label}"]')
    field.fill(text)
    field.press("Enter")
    settle(page)


def press(page, name, role="button"):
    settle(page)
    page.get_by_role(role, name=name, exact=True).click()


def upload(page, button, name, content):
    settle(page)
    if not page.get_by_test_id("stFileUploader").count():
        page.get_by_role("button", name=button).click()
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)


def pixels(page, panel):
    return page.locator(".canvas canvas").nth(panel).evaluate("canvas => canvas.toDataURL()")

import pytest
from playwright.sync_api import expect

from tests.browser.pages import check, sign_in
from tests.site import DPI, hand_image

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def press(page, name):
    page.get_by_role("button", name=name).click()


def test_an_administrator_cancels_retrains_activates_and_rolls_back(page, live):
    api = live.api()
    for identity in range(3):
        api.enrol(f"P{identity}", identity)
    sign_in(page, live, "admin", "/models/")
    page.get_by_label("Starts").fill("50")
    page.get_by_label("Epochs").fill("10000")
    press(page, "Retrain now")
    expect(page.locator("#results polyline.series-1")).to_be_attached()
    check(page)

    probe = {"image": ("hand.jpg", hand_image(0, 10))}
    attempt = api.post("verify/", files=probe, data={"subject": "P0", "dpi": DPI}).json()
    press(page, "Cancel")
    expect(page.get_by_text("was cancelled")).to_be_visible()

    page.goto(f"{live.url}/models/")
    page.get_by_label("Epochs").fill("200")
    press(page, "Retrain now")
    press(page, "Compare with the live version")
    expect(page.get_by_role("heading", name="Errors of the matchers")).to_be_visible()
    check(page)
    press(page, "Activate version")
    page.get_by_label("Method").select_option("svm")
    press(page, "Use this method")
    page.get_by_role("dialog").get_by_role("button").last.click()
    expect(page.get_by_text("Now deciding: Support vector machine")).to_be_visible()
    check(page)

    press(page, "Roll back")
    page.get_by_role("dialog").get_by_role("button").last.click()
    expect(page.get_by_text("geometry decides alone")).to_be_visible()

    page.goto(f"{live.url}/attempts/{attempt['id']}/")
    expect(page.locator("#opinions tbody tr")).to_have_count(14)

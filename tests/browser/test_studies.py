import pytest
from playwright.sync_api import expect

from tests.browser.pages import check, sign_in, synthetic_file

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def test_an_operator_works_down_the_worklist(page, live):
    api = live.api()
    for code in ("P016", "P017"):
        api.register(code)
    study = api.post("studies/", json={"name": "Spring", "scans_per_visit": 3}).json()["id"]
    api.post(f"studies/{study}/join/", json={"subjects": ["P016", "P017"]}).raise_for_status()

    def cue(text):
        expect(page.get_by_role("heading", name=text)).to_be_visible()

    def press_enter_on(role, name):
        expect(page.get_by_role(role, name=name).first).to_be_focused()
        page.keyboard.press("Enter")

    sign_in(page, live, "operator", f"/studies/{study}/")
    cue("P016, visit 1, scan 1 of 3")
    check(page)
    press_enter_on("button", "Start")
    page.wait_for_url("**/enrol/**")
    for number, identity in enumerate([16, 16, 99], 1):
        cue(f"P016, visit 1, scan {number} of 3")
        page.locator("[name=images]").set_input_files(synthetic_file(identity, number))
    expect(page.get_by_text("It is kept, and flagged.")).to_be_visible()
    press_enter_on("button", "Finish")
    press_enter_on("link", "Back to the worklist")

    cue("P017, visit 1, scan 1 of 3")
    done = page.get_by_role("row", name="P016")
    expect(done).to_contain_text("Not due yet")
    expect(done.get_by_role("img", name="Visit 1: 3 of 3 scans, 1 flagged")).to_be_visible()
    done.get_by_role("link", name="P016").click()
    expect(page.get_by_text("Flagged")).to_be_visible()

"""An administrator's jobs, on a real site that starts empty."""

import zipfile

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.pages import check, sign_in
from tests.live import wait_until
from tests.site import DPI, PASSWORD, hand_image

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def go(page, *names):
    for name in names:
        page.get_by_role("link", name=name, exact=True).first.click()
        page.wait_for_load_state()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def sees(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("link", name=name).click()
    return started.value.path()


def test_an_administrator_sets_the_site_up(page, new_page, live):
    sign_in(page, live, "admin")
    sees(page, "make demo")
    check(page)
    go(page, "Write the notice")
    page.get_by_label("Organisation").fill("The test laboratory")
    page.get_by_label("Contact").fill("The front desk")
    press(page, "Publish version 2")
    sees(page, "The test laboratory")
    check(page)

    go(page, "Staff and keys", "Add staff")
    page.get_by_label("User name").fill("kim")
    press(page, "Create the account")
    colleague = new_page()
    colleague.goto(page.locator("#secret").inner_text())
    check(colleague)
    for field in colleague.get_by_label("New password").all():
        field.fill(PASSWORD)
    press(colleague, "Set password")
    sees(colleague, "Sign in as kim")

    go(page, "Done", "API keys")
    page.get_by_label("What it is for").fill("Front door")
    press(page, "Create key")
    expect(page.locator("#secret")).to_contain_text("hw_")
    check(page)

    go(page, "Settings")
    page.get_by_label("Threshold").fill("50")
    sees(page, "At 50, at most 1 in 100,000")
    press(page, "Save settings")
    sees(page, "40.0 → 50.0")


def test_an_administrator_resolves_a_duplicate_then_erases_and_proves_it(page, live):
    api = live.api()
    api.enrol("A1", 1, first_name="=1+1", last_name="<b>Quill")
    api.register("A2")
    images = [("images", (f"{n}.jpg", hand_image(1, n))) for n in (10, 11, 12)]
    api.post("subjects/A2/enrol/", files=images, data={"dpi": DPI})
    wait_until(lambda: api.get("enrolments/?state=held").json()["results"])

    sign_in(page, live, "admin")
    go(page, "Held as a duplicate", "Compare and decide")
    press(page, "Reject")
    page.get_by_role("dialog").get_by_role("button", name="Reject").click()
    wait_until(lambda: not api.get("enrolments/?state=held").json()["results"])

    page.goto(f"{live.url}/subjects/groups/")
    page.get_by_label("Name", exact=True).fill("Lab")
    press(page, "Create")
    sees(page, "Saved the group Lab")
    go(page, "Subjects")
    page.get_by_label("Tick every row").check()
    expect(page.get_by_label("Whom to change")).to_contain_text("The 2 ticked")
    page.get_by_label("What to do").select_option("Add to group")
    check(page)
    press(page, "Apply")
    sees(page, "Changed 2 subjects")
    assert "'=1+1,<b>Quill" in download(page, "Export this list as CSV").read_text("utf-8-sig")
    with download(page, "Export this list as XLSX").open("rb") as workbook:
        assert openpyxl.load_workbook(workbook).active["A2"].value == "A1"
    expect(page.get_by_text("Making the workbook")).to_be_hidden()

    go(page, "A1", "Set a personal threshold")
    page.get_by_label("Personal threshold").fill("30")
    sees(page, "At 30, at most 1 in 1,000")
    press(page, "Save")
    go(page, "Withdraw consent")
    sees(page, "=1+1 <b>Quill")
    assert len(zipfile.ZipFile(download(page, "export their data")).namelist()) == 2 + 3 * 3
    press(page, "Withdraw and erase")
    sees(page, "Consent was withdrawn")
    check(page)

    go(page, "Subjects")
    page.get_by_label("Tick A2").check()
    page.get_by_label("What to do").select_option("Erase…")
    press(page, "Apply")
    page.get_by_label("Type 1 to confirm").fill("1")
    press(page, "Erase for good")
    sees(page, "Erased by an administrator")

    go(page, "Audit log", "Verify the log")
    page.get_by_label("An earlier checkpoint").set_input_files(
        download(page, "Download a checkpoint")
    )
    press(page, "Start the check")
    sees(page, "agrees with the checkpoint")


def test_the_pages_fit_a_phone_and_are_accessible_in_the_dark(new_page, live):
    live.api().register("B1", first_name="W" * 100)
    page = new_page(color_scheme="dark", viewport={"width": 360, "height": 740})
    sign_in(page, live, "admin")
    for path in (
        *["subjects/", "subjects/groups/", "staff/", "staff/new/", "staff/api/", "settings/"],
        *["privacy/", "privacy/receipts/", "audit/", "audit/verify/"],
    ):
        check(page)
        page.goto(f"{live.url}/{path}")

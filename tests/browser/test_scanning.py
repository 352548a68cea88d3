"""A real browser, server, worker and libsane."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.pages import check, sign_in
from tests.sane import SLOWLY_AS_TEXT, Glass, configure_sane

pytestmark = [pytest.mark.needs("chromium", "libsane"), pytest.mark.slow]


def drivers_of(site):
    """The ids of the driver processes that this site's workers have started."""
    found, waiting = [], [site.process.pid]
    while waiting:
        process = Path("/proc", str(waiting.pop()))
        with suppress(OSError):
            if b"sane_child" in (process / "cmdline").read_bytes():
                found.append(int(process.name))
            for children in process.glob("task/*/children"):
                waiting += children.read_text().split()
    return found


def open_enrolment(page, live, api, code):
    api.register(code)
    enrolment = api.post("enrolments/", json={"subject": code}).json()
    sign_in(page, live, "operator", f"/enrol/{enrolment['id']}/")


def test_a_scanner_is_set_up_and_enrols_four_scans_by_keyboard(live, new_page, tmp_path):
    glass, api = Glass(tmp_path), live.api()
    sign_in(admin := new_page(), live, "admin", "/stations/")
    admin.get_by_role("button", name="Find scanners").click()
    admin.get_by_role("link", name="Add pnm:0").click()
    admin.get_by_label("Name").fill("Front desk")
    admin.get_by_label("Resolution").fill("100")
    admin.get_by_label("Driver options").fill(glass.options)
    check(admin)
    admin.get_by_role("button", name="Add station").click()
    admin.get_by_role("button", name="Check the station").click()
    expect(admin.get_by_text("The glass is clean")).to_be_visible()

    open_enrolment(page := new_page(), live, api, "P1")
    page.get_by_label("Station").select_option(label="Front desk")
    for number in range(1, 5):
        expect(page.get_by_role("heading", name=f"Scan {number} of 4")).to_be_visible()
        glass.show_hand(1, number)
        page.keyboard.press("Space")
    expect(page.get_by_role("heading", name="All 4 scans are good")).to_be_visible()
    check(page)
    page.keyboard.press("f")
    expect(page.get_by_role("heading", name="Enrolled", exact=True)).to_be_visible()

    [hand] = api.get("subjects/P1/").json()["hands"]
    scans = [api.get(f"scans/{sample['scan']}/").json() for sample in hand["samples"]]
    assert [(scan["source"], scan["dpi"]) for scan in scans] == [("scanner", 100)] * 4


def test_a_scan_is_cancelled_a_scanner_is_lost_in_mid_scan_and_the_next_scan_works(
    live, page, tmp_path
):
    glass, api = Glass(tmp_path), live.api()
    configure_sane(live.sane, "pnm", "test")
    slow = {"name": "Slow", "device": "test:0", "dpi": 300, "options": SLOWLY_AS_TEXT}
    spare = {"name": "Spare", "device": "pnm:1", "dpi": 100, "options": glass.options}
    for station in (slow, spare):
        api.post("stations/", json=station | {"kind": "local"}).raise_for_status()
    open_enrolment(page, live, api, "P2")

    def scan_until_under_way():
        page.keyboard.press("Space")
        page.wait_for_function("() => document.querySelector('#verdicts progress')?.value > 0")

    page.get_by_label("Station").select_option(label="Slow")
    scan_until_under_way()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The scan was cancelled").first).to_be_visible()

    scan_until_under_way()
    [driver] = drivers_of(live)
    os.kill(driver, signal.SIGKILL)
    expect(page.get_by_text("The scanner's driver crashed").first).to_be_visible()

    glass.show_hand(2, 1)
    page.get_by_label("Station").select_option(label="Spare")
    page.keyboard.press("Space")
    expect(page.get_by_role("heading", name="Scan 2 of 4")).to_be_visible()

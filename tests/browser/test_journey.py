"""From an empty site to a match, against the real server and its workers."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import check, synthetic_file
from tests.live import LiveSite
from tests.needs import HANDS
from tests.site import DPI, PASSWORD

pytestmark = pytest.mark.needs("chromium")


def synthetic_hands():
    return [synthetic_file(1, n) for n in range(5)], synthetic_file(2, 0), DPI


def real_hands():
    *own, stranger = (HANDS / "flatbed" / f"{n:03}.tif" for n in (3, 4, 5, 6, 7, 34))
    return own, stranger, 60


def send(page, files):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files(files)


def headline(page, words):
    return page.get_by_role("heading", name=words, exact=True)


@pytest.mark.parametrize(
    "hands",
    [
        pytest.param(synthetic_hands, marks=pytest.mark.slow),
        pytest.param(real_hands, marks=pytest.mark.needs("hands")),
    ],
)
def test_a_newcomer_enrols_a_hand_that_is_accepted_while_a_strangers_is_not(page, tmp_path, hands):
    (*enrolled, later), stranger, dpi = hands()
    with LiveSite(tmp_path) as live:
        page.goto(live.setup_link)
        check(page)
        page.get_by_label("User name").fill("first")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password again").fill(PASSWORD)
        page.get_by_role("button", name="Create and sign in").click()

        menu = page.get_by_role("navigation", name="Main")
        menu.get_by_role("link", name="Enrol").click()
        page.get_by_role("link", name="Register a person").click()
        page.get_by_label("Code").fill("P1")
        page.get_by_label("They have read this notice").check()
        check(page)
        page.get_by_role("button", name="Register and enrol").click()
        page.get_by_role("button", name="Start scanning").click()
        page.get_by_label("Resolution in dpi").fill(str(dpi))
        send(page, enrolled)
        expect(headline(page, "All 4 scans are good")).to_be_visible()
        check(page)
        page.get_by_role("button", name="Finish").click()
        expect(headline(page, "Enrolled")).to_be_visible()

        page.get_by_role("link", name="Verify them").click()
        expect(page.get_by_label("Resolution in dpi")).to_have_value(str(dpi))
        send(page, later)
        expect(headline(page, "Match")).to_be_visible()
        send(page, stranger)
        expect(headline(page, "No match")).to_be_visible()
        page.get_by_role("link", name="See why").click()
        expect(headline(page, "Where the outlines differ")).to_be_visible()
        check(page)

        menu.get_by_role("link", name="Identify").click()
        send(page, stranger)
        expect(headline(page, "Unknown")).to_be_visible()

        menu.get_by_role("link", name="Attempts").click()
        page.get_by_role("link", name="P1").first.click()
        expect(page.locator(".score-plot circle")).to_have_count(2)
        page.wait_for_load_state("networkidle")

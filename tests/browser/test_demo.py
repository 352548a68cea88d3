"""The demo, as a newcomer meets it."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import check
from tests.live import LiveSite, wait_until

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]

HIDDEN_COLUMNS = "lists => lists.some(list => list.scrollWidth > list.clientWidth)"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("demo"), "demo") as site:
        yield site


def enter(page, demo):
    page.goto(demo.url)
    page.get_by_role("button", name="Administrator").click()
    page.get_by_role("heading", name="Home").wait_for()


def test_the_home_page_leads_to_the_inspector_and_to_a_match(page, demo):
    enter(page, demo)
    for concern in ("Held as a duplicate", "Locked out", "Enrolment unfinished", "Scores sinking"):
        expect(page.get_by_role("link", name=concern)).to_be_visible()
    page.get_by_role("link", name="Inspect a scan").click()
    expect(page.get_by_role("heading", name="Right hand Synthetic")).to_be_visible()
    check(page)
    page.go_back()
    page.get_by_role("link", name="Verify someone").click()
    page.get_by_role("button", name="Scan", exact=True).click()
    expect(page.locator(".headline")).to_have_text("Match")


def test_its_background_work_succeeds_and_all_its_people_are_marked(demo):
    api = demo.api()
    # The retraining is the last in its queue.
    wait_until(lambda: api.get("model-versions/1/").json()["state"] == "ready", 300)
    assert {each["state"] for each in api.get("evaluations/").json()["results"]} == {"finished"}
    assert api.get("jobs/?state=failed").json()["results"] == []
    assert demo.shell("print(Subject.objects.filter(synthetic=False).count())") == "0"


def test_on_a_phone_no_list_hides_a_column(new_page, demo):
    page = new_page(color_scheme="dark", viewport={"width": 360, "height": 740})
    enter(page, demo)
    for path in (
        *["attempts", "subjects", "subjects/groups", "enrol/conflicts", "studies", "studies/1"],
        *["imports", "evaluations", "evaluations/data", "evaluations/operations", "models"],
        *["stations", "staff", "staff/keys", "settings", "privacy", "audit", "jobs"],
    ):
        page.goto(f"{demo.url}/{path}/")
        expect(page.locator(".table [data-label]").first).to_be_visible()
        assert not page.locator(".table").evaluate_all(HIDDEN_COLUMNS), path

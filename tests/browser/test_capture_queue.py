"""Scans that come while the last one is still being sent."""

import base64

import pytest
from playwright.sync_api import expect

from tests.browser.pages import sign_in
from tests.browser.test_bench import DROP
from tests.site import hand_image

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def test_files_dropped_one_after_another_all_reach_the_enrolment(page, live):
    api = live.api()
    api.post("subjects/", json={"code": "D1"})
    api.post("subjects/D1/consent/", json={"signed_by": "D1"})
    enrolment = api.post("enrolments/", json={"subject": "D1"}).json()["id"]
    sign_in(page, live, "operator", f"/enrol/{enrolment}/")
    images = [base64.b64encode(hand_image(1, placement)).decode() for placement in range(3)]
    # In one turn of the event loop, so that no answer can come between the drops.
    page.evaluate(f"images => images.forEach(image => ({DROP})([image]))", images)
    refusal = page.locator("#capture-error .notice")
    expect(page.get_by_text("Scan 4 of 4").or_(refusal)).to_be_visible()
    assert refusal.all_inner_texts() == []
    assert len(api.get(f"enrolments/{enrolment}/").json()["takes"]) == 3

"""What someone sees after a rule has said no, or after being signed out in mid-work."""

from datetime import date

import pytest
from django.test import Client

from handweb.capture.station_setup import add_station
from handweb.studies.worklist import start_visit
from tests.frontend.fragments import text_of
from tests.frontend.routes import routes
from tests.handweb.evaluations.helpers import new_dataset
from tests.handweb.studies.collecting import plan
from tests.site import ACTOR, PASSWORD


def post_from(client, page, address, fields=None):
    return client.post(
        address, fields, headers={"Referer": f"http://testserver{page}"}, follow=True
    )


def taken_scanner():
    add_station(ACTOR, name="Desk", device="pnm:0")
    return "/stations/new/", {"name": "Annexe", "device": "pnm:0", "dpi": 200}, "has this scanner"


def taken_scanner_for_another_station():
    _, typed, message = taken_scanner()
    return f"/stations/{add_station(ACTOR, name='Spare', device='pnm:1').pk}/edit/", typed, message


def changed_hand():
    study, [first] = plan(people=1)
    start_visit(first, ACTOR)
    typed = {"name": "Autumn", "side": "left", "visits": 4, "scans_per_visit": 3, "gap_hours": 9}
    return f"/studies/{study.pk}/edit/", typed, "Scanning has begun"


def reversed_days():
    typed = {"first_day": date(2021, 2, 3), "last_day": date(2021, 1, 4)}
    return "/evaluations/operations/", typed, "Give a first day"


def past_day():
    return f"/evaluations/data/{new_dataset().pk}/", {"keep_until": date(2021, 2, 3)}, "has passed"


@pytest.mark.parametrize(
    "mistake",
    [taken_scanner, taken_scanner_for_another_station, changed_hand, reversed_days, past_day],
)
def test_a_refused_form_keeps_what_was_typed(admin, mistake):
    address, typed, message = mistake()
    page = post_from(admin, address, address, typed)
    assert message in text_of(page)
    assert [value for value in typed.values() if f'value="{value}"' not in page.text] == []


@pytest.mark.parametrize(
    ("page", "arrival"),
    [("http://testserver/jobs/?state=failed", "/jobs/?state=failed"), ("", "/")],
)
def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(admin, page, arrival):
    client = Client()
    asked = client.post("/privacy/retention/", headers={"Referer": page})
    assert client.post(asked.url, {"username": "admin", "password": PASSWORD}).url == arrival


def test_a_refusal_is_shown_even_if_its_page_was_the_answer_to_a_form(admin, new_subject):
    fields = {"change": "erase", "scope": "ticked", "ticked": new_subject().pk, "count": 1}
    _, again = (post_from(admin, "/subjects/bulk/", "/subjects/bulk/", fields) for _ in "12")
    assert "has been erased meanwhile" in text_of(again)


def test_no_address_of_a_button_opens_as_a_blank_page(admin):
    answers = [admin.get(route.to_nothing()) for route in routes() if not route.is_api]
    unopenable = [answer for answer in answers if answer.status_code == 405]
    assert len(unopenable) > 30
    assert all("Go to the home page" in answer.text for answer in unopenable)
    for answer in answers:
        answer.close()

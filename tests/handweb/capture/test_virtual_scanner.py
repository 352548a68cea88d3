import random
from types import SimpleNamespace
from uuid import UUID

import pytest

from handweb.capture.models import Station
from handweb.capture.station_checks import start_check
from handweb.demo import stations as virtual
from handweb.enrolment import sessions
from handweb.recognition.attempts import start_identification, start_verification
from tests.site import ACTOR


@pytest.fixture
def showing(site):
    virtual.fill(SimpleNamespace(admin=SimpleNamespace(actor=ACTOR)))
    return {station.device: station for station in Station.objects.all()}


def outcome(attempt):
    attempt.refresh_from_db()
    return attempt.problem or attempt.decision


@pytest.mark.parametrize(
    "libsane", [pytest.param(True, marks=[pytest.mark.needs("libsane"), pytest.mark.slow]), False]
)
def test_each_virtual_scanner_shows_the_hand_that_its_name_promises(
    showing, new_subject, monkeypatch, libsane
):
    monkeypatch.setattr(virtual, "has_libsane", lambda: libsane)
    monkeypatch.setattr("secrets.randbits", random.Random(0).getrandbits)
    subject = new_subject(id=UUID(int=0xABCDEF))
    enrolment = sessions.open_session(subject, ACTOR, expected_side="left")
    for _ in range(3):
        sessions.add_scan(enrolment, showing["own"], ACTOR)
    sessions.finish(enrolment, ACTOR)

    assert outcome(start_verification(subject, showing["own"], ACTOR)) == "match"
    assert outcome(start_identification(showing["own"], ACTOR)) == "match"
    assert outcome(start_verification(subject, showing["stranger"], ACTOR)) == "no_match"
    assert outcome(start_verification(subject, showing["careless"], ACTOR)).startswith("fingers_")
    assert all(scan.synthetic for scan in subject.scans.all())


@pytest.mark.parametrize(("shows", "findings"), [("own", []), ("careless", ["dirty_glass"])])
def test_a_check_of_a_virtual_scanner_sees_an_empty_bed(showing, shows, findings):
    start_check(station := showing[shows], ACTOR)
    station.refresh_from_db()
    assert list(station.check_result["findings"]) == findings

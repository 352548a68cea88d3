"""A real hand, through pyinsane2 and libsane, to a match."""

import csv

import cv2
import pytest

from biometrics.reading import read_scan
from biometrics.scanner.faults import ADVICE, Fault
from handweb.capture.station_setup import change_station
from tests.needs import HANDS
from tests.site import ACTOR

pytestmark = pytest.mark.needs("hands", "libsane")

FAULTS = {
    "status-jammed": Fault.JAMMED,
    "status-coveropen": Fault.COVER_OPEN,
    "status-ioerror": Fault.CONNECTION_LOST,
    "status-nodocs": Fault.NO_FLATBED,
    "status-nomem": Fault.OUT_OF_MEMORY,
    "status-accessdenied": Fault.NO_PERMISSION,
    "status-eof": Fault.SHORT_IMAGE,
}


def scans_of(person):
    with (HANDS / "flatbed" / "labels.csv").open() as labels:
        names = [row["file"] for row in csv.DictReader(labels) if row["subject"] == person]
    return [HANDS / "flatbed" / name for name in names]


def test_a_real_hand_is_enrolled_and_matched_and_each_fault_is_named(
    station, glass, api, new_subject
):
    own, other = scans_of("p012"), scans_of("p076")
    operator, subject = api("operator"), new_subject()
    change_station(station, ACTOR, dpi=150)

    def lay(path):
        """The files are at 60 dpi, which the backend doesn't offer."""
        glass.show(cv2.resize(read_scan(path).pixels, None, fx=2.5, fy=2.5))

    def verify():
        return operator.post("/api/v1/verify/", {"subject": subject.code, "station": "Desk"}).data

    opened = operator.post("/api/v1/enrolments/", {"subject": subject.code}).data
    enrolment = f"/api/v1/enrolments/{opened['id']}/"
    for path in own[:3]:
        lay(path)
        take = operator.post(f"{enrolment}scans/", {"station": "Desk"}).data
        assert take["verdict"] == "accepted", take
    assert operator.post(f"{enrolment}finish/").data["state"] == "enrolled"
    assert set(subject.scans.values_list("source", "dpi", "synthetic")) == {("scanner", 150, False)}

    lay(own[3])
    for option, fault in FAULTS.items():
        change_station(station, ACTOR, options=f"{glass.options}\n{option}=yes")
        answer = verify()
        assert (answer["decision"], answer["problem"]) == ("retry", fault)
        assert answer["message"] == ADVICE[fault]

    change_station(station, ACTOR, options=glass.options)
    assert verify()["decision"] == "match"
    lay(other[0])
    assert verify()["decision"] == "no_match"

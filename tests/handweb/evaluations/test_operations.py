from datetime import timedelta

import pypdfium2
import pytest
from django.utils import timezone

from handweb.capture.models import Station
from handweb.errors import Refused
from handweb.evaluations.operations import report_operations
from handweb.evaluations.operations_layout import download
from handweb.policy.rules import change_policy
from handweb.recognition.models import Attempt
from handweb.subjects.register import update_subject
from handweb.training.models import Activation
from tests.site import ACTOR


def test_attempts_are_counted_by_station_within_the_days_and_changes_are_listed(new_subject):
    now, today, door = timezone.now(), timezone.localdate(), Station.objects.create(name="=Door")
    at_door = {"kind": "verify", "source": "scanner", "station": door, "method": "fused"}
    for decision in ("match", "match", "no_match", "pending"):
        Attempt.objects.create(decision=decision, **at_door)
    Attempt.objects.create(decision="match", created_at=now - timedelta(days=2), **at_door)
    Attempt.objects.create(source="camera", decision="retry", problem="blurred", synthetic=True)
    change_policy(ACTOR, threshold=45, idle_minutes=5)
    Activation.objects.create(actor=ACTOR, method="fused", rollback=True)
    update_subject(new_subject(), ACTOR, threshold=30)

    report = report_operations(today - timedelta(days=1), today, ACTOR)

    assert [list(row.values()) for row in report.content["stations"]] == [
        ["=Door", 3, 2, 1, 0, 0],
        ["No station (camera)", 1, 0, 0, 0, 1],
    ]
    assert report.content["refusals"][0]["problem"] == "blurred"
    assert [change["change"] for change in report.content["changes"]] == [
        "The threshold went from 40.0 to 45",
        "Rolled back to shipped fit",
        "One subject's personal threshold became 30",
    ]
    assert b"'=Door,3,2,1,0,0" in b"".join(download(report, "csv", ACTOR))
    pdf = pypdfium2.PdfDocument(b"".join(download(report, "pdf", ACTOR)))
    opening = pdf[0].get_textpage().get_text_range()
    assert "Matched: 2 (50%)" in opening
    assert "SYNTHETIC" in opening


def test_days_in_the_wrong_order_are_refused(site):
    today = timezone.localdate()
    with pytest.raises(Refused, match="first day"):
        report_operations(today, today - timedelta(days=1), ACTOR)

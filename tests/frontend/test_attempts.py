from dataclasses import replace
from datetime import UTC, datetime

import pytest
from django.urls import reverse

from biometrics.matching import Explanation, Part
from frontend.recognition.reasons import explain_rejection
from handweb.audit.models import Entry
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.explaining import explain_attempt
from handweb.recognition.models import Attempt
from tests.frontend.fragments import read, text_of
from tests.site import ACTOR


@pytest.mark.parametrize(
    ("query", "decisions"),
    [
        ({}, ["unknown", "no_match", "match"]),
        ({"subject": "p1"}, ["no_match", "match"]),
        ({"subject": "nobody"}, []),
        ({"kind": "identify"}, ["unknown"]),
        ({"decision": "match", "kind": "verify"}, ["match"]),
        ({"decision": "match", "kind": "identify"}, []),
        ({"since": "2026-03-02", "until": "2026-03-02"}, ["no_match"]),
        ({"since": "0001-01-01", "until": "9999-12-31", "kind": "identify"}, ["unknown"]),
        ({"since": "yesterday"}, []),
    ],
)
def test_the_list_is_filtered(operator, new_subject, query, decisions):
    subject = new_subject("P1")
    for day, (kind, decision, who) in enumerate(
        [
            ("verify", "match", subject),
            ("verify", "no_match", subject),
            ("identify", "unknown", None),
        ]
    ):
        late = datetime(2026, 3, 1 + day, 23, 59, 59, tzinfo=UTC)
        Attempt.objects.create(kind=kind, decision=decision, subject=who, created_at=late)
    page = operator.get(reverse("recognition:attempts"), query).context["page"]
    assert [attempt.decision for attempt in page] == decisions


def test_an_attempt_shows_its_evidence_and_the_log_shows_who_looked(operator, enrol, upload):
    attempt = start_verification(enrol(1), upload(1, 10), ACTOR)
    page = operator.get(reverse("recognition:attempt", args=[attempt.pk]))
    for words in ("Where the outlines differ", "Palm creases", "extrapolated", "true size"):
        assert words in text_of(page)
    assert page.text.count("creases.png") == 2
    assert Entry.objects.filter(action="hand.viewed", actor=operator.user.actor).count() == 2


def test_an_unknown_hand_lists_the_closest_subjects(operator, enrol, upload):
    enrol(1, code="P1")
    page = read(operator, "recognition:attempt", start_identification(upload(2, 10), ACTOR).pk)
    assert "Closest subjects P1" in page
    assert "ask for their code" in page


def test_an_attempt_outlives_its_scan(operator, enrol, upload):
    attempt = start_verification(enrol(1), upload(2, 10), ACTOR)
    attempt.scan.delete()
    page = read(operator, "recognition:attempt", attempt.pk)
    assert "No match" in page
    assert "The scan has been deleted" in page


def test_a_near_miss_names_the_parts_that_differ_or_cant_be_read(enrol, upload):
    attempt = start_verification(enrol(1), upload(1, 10), ACTOR)
    attempt.refresh_from_db()
    parts = [Part("palm", 3, 1), Part("index", -1, 1), Part("ring", 0, 0.2)]
    evidence = replace(explain_attempt(attempt), explanation=Explanation(33, 0, parts))
    attempt.decision, attempt.score = "no_match", 33
    reason = explain_rejection(attempt, evidence)
    assert reason.to_say == (
        "The hand is much like the enrolled one, but not enough to be sure. "
        "It differs in the index finger. The ring finger could not be read well."
    )
    assert "ring or plaster" in reason.to_do

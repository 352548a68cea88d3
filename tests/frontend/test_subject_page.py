from datetime import timedelta

import pytest
from django.db import connection
from django.template.defaultfilters import date
from django.test.utils import CaptureQueriesContext
from django.urls import reverse
from django.utils import timezone

from frontend.subjects.plot import plot_scores
from handweb.enrolment.sessions import enrol_uploads
from handweb.recognition.attempts import start_verification
from handweb.recognition.lockouts import FAILURES_ALLOWED, active_lockout, count_failure
from handweb.recognition.models import Attempt
from tests.frontend.fragments import read
from tests.site import ACTOR


def test_a_new_subject_says_what_is_missing(operator, new_subject):
    page = read(operator, "subjects:detail", new_subject(consent=False).pk)
    assert "No current consent" in page
    assert "No hand is enrolled" in page


def test_scores_are_plotted_either_side_of_the_threshold(operator, enrol, upload):
    subject, _ = enrol(1, threshold=35), enrol(2)
    for probe in (upload(1, 10), upload(3, 10), upload(1, 11, spread=0)):
        start_verification(subject, probe, ACTOR)
    page = operator.get(reverse("subjects:scores", args=[subject.pk]))
    plot = page.context["plot"]
    stranger, own = plot.dots
    assert own.y < plot.threshold_y < stranger.y
    assert own.x < stranger.x
    assert [(bar.count, bar.y > plot.threshold_y) for bar in plot.bars] == [(1, True)]
    assert "Threshold 35" in page.text


@pytest.mark.parametrize("seconds", [20, 150, 90_000, 200_000])
def test_no_two_labels_of_the_time_axis_read_the_same(seconds):
    moments = [start := timezone.now(), start + timedelta(seconds=seconds)]
    plot = plot_scores([Attempt(score=50, created_at=moment) for moment in moments], [], 40, 33)
    assert len({date(moment, plot.time_format) for _, moment in plot.times}) == 3


def test_the_plot_is_drawn_before_anyone_is_verified(operator, enrol):
    page = read(operator, "subjects:scores", enrol(1).pk)
    assert "No verifications yet" in page
    assert "none to compare" in page


def test_more_visits_and_attempts_cost_no_more_queries(admin, enrol, upload):
    def queries():
        with CaptureQueriesContext(connection) as made:
            return read(admin, "subjects:detail", subject.pk), len(made)

    subject = enrol(1)
    start_verification(subject, upload(1, 10), ACTOR)
    queries()
    _, at_first = queries()
    enrol_uploads(subject, [upload(1, n) for n in (3, 4, 5)], ACTOR)
    start_verification(subject, upload(1, 11), ACTOR)
    page, later = queries()
    assert "Visit 2" in page
    assert later == at_first


def test_an_operator_clears_a_lockout(operator, new_subject):
    subject = new_subject()
    for _ in range(FAILURES_ALLOWED):
        count_failure(subject.pk)
    assert "after 5 failed verifications" in read(operator, "subjects:detail", subject.pk)
    operator.post(reverse("subjects:clear_lockout", args=[subject.pk]))
    assert active_lockout(subject.pk) is None

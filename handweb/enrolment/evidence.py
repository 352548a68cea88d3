"""Enrolled samples as labelled data, with all that happened while they were collected.

An evaluation on the site and an export for `handweb evaluate` both start here, and so agree.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet

from biometrics.evaluation.collection import REFUSED, Event
from biometrics.evaluation.datasets import Label
from biometrics.problems import Problem
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.verdicts import matches_badly
from handweb.gallery.models import Sample
from handweb.subjects.models import Subject

Verdict = Take.Verdict


class Evidence(NamedTuple):
    """Subjects and files are named by their ids."""

    labels: list[Label]
    """In the order of capture."""
    events: list[Event]


def gather(samples: QuerySet[Sample], takes: QuerySet[Take]) -> Evidence:
    """A study counts visits from its own start, and annotates both with `study_visit`."""
    labels = sorted(_labels(samples), key=lambda label: int(label.visit))
    return Evidence(labels, list(_events(takes)))


def _labels(samples: QuerySet[Sample]) -> Iterator[Label]:
    groups = defaultdict(list)
    people = Subject.objects.filter(pk__in=samples.values("hand__subject"), groups__isnull=False)
    for subject_id, group in people.order_by("groups__name").values_list("pk", "groups__name"):
        groups[subject_id].append(group)
    # Bare values, since a form shows this for thousands of samples whenever a choice changes.
    visit = "study_visit" if "study_visit" in samples.query.annotations else "visit"
    rows = samples.order_by("pk").values_list(
        *("hand__subject", "hand__subject__sex", "hand__subject__birth_year", "hand__side"),
        *(visit, "scan", "scan__created_at", "scan__dpi", "scan__synthetic"),
    )
    for subject, sex, born, side, number, scan, taken_at, dpi, synthetic in rows:
        yield Label(
            file=str(scan),
            subject=str(subject),
            visit=str(number),
            hand=side,
            sex=sex,
            age=taken_at.year - born if born else None,
            group=", ".join(groups[subject]),
            dpi=dpi,
            synthetic=synthetic,
        )


def _events(takes: QuerySet[Take]) -> Iterator[Event]:
    eventful = takes.exclude(verdict=Verdict.ACCEPTED, scan__isnull=False)
    for take in eventful.select_related("enrolment"):
        enrolment = take.enrolment
        if fate := _fate(take):
            visit = getattr(take, "study_visit", enrolment.visit)
            yield Event(*fate, str(enrolment.subject_id), str(visit or ""))


def _fate(take: Take) -> tuple[str, str] | None:
    """The event and its reason, which is always a code of ours and never typed text."""
    if take.verdict == Verdict.REFUSED:
        # A scanner's fault or a poor match is no failure to read a hand.
        return REFUSED if take.problem in list(Problem) else "not accepted", take.problem
    # Throwing away a poor match is what would flatter the figures, so the report tells it apart.
    reason = "poor_match" if matches_badly(take.score) else ""
    if take.problem in ("retaken", "moved"):
        return take.problem, reason
    if take.enrolment.state == Enrolment.State.ABANDONED:
        return "abandoned", reason
    if take.enrolment.state == Enrolment.State.ENROLLED:
        return "flagged" if take.scan_id else "dropped", reason
    return None

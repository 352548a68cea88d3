"""Enrolled samples as labelled data, with all that happened while they were collected.

An evaluation on the site and an export for `handweb evaluate` both start here, and so agree.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Q, QuerySet

from biometrics.evaluation.collection import REFUSED, Event
from biometrics.evaluation.datasets import Label
from biometrics.problems import Problem
from handweb.enrolment.models import Enrolment, Take
from handweb.gallery.models import Sample
from handweb.subjects.models import Subject


class Evidence(NamedTuple):
    """Subjects and files are named by their ids."""

    labels: list[Label]
    """In the order of capture."""
    events: list[Event]


def gather(samples: QuerySet[Sample], takes: QuerySet[Take]) -> Evidence:
    return Evidence(list(_labels(samples)), list(_events(takes)))


def _labels(samples: QuerySet[Sample]) -> Iterator[Label]:
    groups = defaultdict(list)
    people = Subject.objects.filter(pk__in=samples.values("hand__subject"), groups__isnull=False)
    for subject_id, group in people.order_by("groups__name").values_list("pk", "groups__name"):
        groups[subject_id].append(group)
    for sample in samples.select_related("hand__subject", "scan").order_by("visit", "pk"):
        subject, scan = sample.hand.subject, sample.scan
        yield Label(
            file=str(scan.pk),
            subject=str(subject.pk),
            visit=str(sample.visit),
            hand=sample.hand.side,
            sex=subject.sex,
            age=scan.created_at.year - subject.birth_year if subject.birth_year else None,
            group=", ".join(groups[subject.pk]),
            dpi=scan.dpi,
            synthetic=scan.synthetic,
        )


def _events(takes: QuerySet[Take]) -> Iterator[Event]:
    gone = Q(verdict__in=Take.KEPT, scan=None, enrolment__state=Enrolment.State.ENROLLED)
    eventful = takes.filter(gone | ~Q(verdict__in=[Take.Verdict.ACCEPTED, Take.Verdict.PENDING]))
    for take in eventful.select_related("enrolment"):
        if take.verdict == Take.Verdict.REFUSED:
            # A scanner's fault or a poor match is no failure to read a hand.
            event = REFUSED if take.problem in list(Problem) else "not accepted"
        elif take.verdict == Take.Verdict.UNDONE:
            event = "retaken"
        else:
            event = "flagged" if take.scan_id else "dropped"
        enrolment = take.enrolment
        reason = "" if take.problem == event else take.problem
        yield Event(event, reason, str(enrolment.subject_id), str(enrolment.visit or ""))

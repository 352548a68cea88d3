"""Finding subjects, and exporting the list."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import django_filters as filters
from django.db.models import Exists, OuterRef, QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone

from biometrics.tables import Cell, write_xlsx
from handweb.audit.log import record
from handweb.downloads import attachment, csv_pieces
from handweb.enrolment.models import Enrolment
from handweb.gallery.models import EnrolledHand
from handweb.policy.models import Policy
from handweb.privacy.retention import Overdue
from handweb.recognition.lockouts import active_lockouts
from handweb.recognition.trends import sinking_subjects
from handweb.subjects.models import Consent, Group, Subject

SOON = timedelta(days=30)
FORMATS = ["csv", "xlsx"]
Subjects = QuerySet[Subject]


@dataclass(frozen=True)
class Condition:
    label: str
    narrow: Callable[[Subjects], Subjects]


def _among(label: str, rows: Callable[[], QuerySet[Any]], field: str = "subject") -> Condition:
    """For what is true of few: the database starts from them, not from every subject."""
    return Condition(label, lambda subjects: subjects.filter(pk__in=rows().values(field)))


def _lapsing() -> QuerySet[Consent]:
    return Consent.objects.valid().filter(expires_at__lt=timezone.now() + SOON).never_renewed()


def _expiring() -> Subjects:
    return Overdue(Policy.current(), timezone.now() + SOON).subjects()


_has_hand = Exists(EnrolledHand.objects.filter(subject=OuterRef("pk")))


def _without_consent(subjects: Subjects) -> Subjects:
    return subjects.filter(~Exists(Consent.objects.valid().filter(subject=OuterRef("pk"))))


CONDITIONS = {
    "enrolled": Condition("Enrolled", lambda subjects: subjects.filter(_has_hand)),
    "not_enrolled": Condition("Not enrolled", lambda subjects: subjects.filter(~_has_hand)),
    "unfinished": _among("Enrolment unfinished", lambda: Enrolment.objects.filter(state="open")),
    "held": _among("Held as a duplicate", lambda: Enrolment.objects.filter(state="held")),
    "enrol_again": _among("Must enrol again", lambda: EnrolledHand.objects.filter(version="")),
    "no_consent": Condition("No current consent", _without_consent),
    "lapsing": _among("Consent about to lapse", _lapsing),
    "expiring": _among("Soon to be erased", _expiring, "pk"),
    "locked_out": _among("Locked out", active_lockouts),
    "sinking": _among("Scores sinking", sinking_subjects, "pk"),
    "own_threshold": Condition("Personal threshold", lambda s: s.filter(threshold__isnull=False)),
}


class SubjectFilter(filters.FilterSet):
    search = filters.CharFilter(label="Code, name or reference", method="matching")
    group = filters.ModelChoiceFilter(
        "groups",
        label="Group",
        queryset=Group.objects.all(),
        to_field_name="name",
        empty_label="Any",
    )
    status = filters.ChoiceFilter(choices=Subject.Status.choices, empty_label="Any")
    condition = filters.ChoiceFilter(
        label="Showing",
        choices=[(name, condition.label) for name, condition in CONDITIONS.items()],
        method="meeting",
        empty_label="Everyone",
    )
    external_reference = filters.CharFilter()
    sort = filters.OrderingFilter(
        fields={
            "code": "code",
            "search_text": "name",
            "created_at": "registered",
            "last_used_at": "last_used",
        }
    )

    def matching(self, subjects: Any, _: str, words: str) -> Subjects:
        return subjects.matching(words)

    def meeting(self, subjects: Subjects, _: str, name: str) -> Subjects:
        return CONDITIONS[name].narrow(subjects)


def export_subjects(subjects: Subjects, kind: str, actor: str) -> StreamingHttpResponse:
    """A table that the import reads back."""
    record(actor, "subjects.exported", count=subjects.count(), format=kind)
    name = f"subjects-{timezone.localdate()}.{kind}"
    if kind == "xlsx":
        return attachment(name, [write_xlsx({"Subjects": _table(subjects)})])
    return attachment(name, csv_pieces(_table(subjects)))


def _table(subjects: Subjects) -> Iterator[list[Cell]]:
    fields = [
        *["code", "first_name", "last_name", "birth_year", "sex", "external_reference"],
        *["status", "status_reason", "threshold", "synthetic"],
    ]
    headings = [*fields, "groups", "hands", "consent_until", "registered", "last_used"]
    yield [heading.replace("_", " ") for heading in headings]
    groups = _by_subject(Subject.groups.through.objects.all(), subjects, "group__name")
    hands = _by_subject(EnrolledHand.objects.all(), subjects, "side")
    ends = _by_subject(Consent.objects.all(), subjects, "expires_at")
    zone = timezone.get_current_timezone()
    for pk, created, used, *cells in subjects.values_list(
        "pk", "created_at", "last_used_at", *fields
    ):
        moments = (max(ends[pk], default=None), created, used)
        days = [moment and moment.astimezone(zone).date() for moment in moments]
        yield [*cells, "; ".join(sorted(groups[pk])), "; ".join(sorted(hands[pk])), *days]


def _by_subject(rows: QuerySet[Any], subjects: Subjects, field: str) -> dict[Any, list[Any]]:
    values = defaultdict(list)
    for pk, value in rows.filter(subject__in=subjects).order_by().values_list("subject", field):
        values[pk].append(value)
    return values

"""Filtering and exporting the audit log."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from uuid import UUID

import django_filters as filters
from django.db import connection
from django.db.models import OuterRef, QuerySet, Subquery
from django.http import StreamingHttpResponse
from django.utils import timezone

from handweb.audit.log import record
from handweb.audit.models import Entry
from handweb.downloads import attachment, csv_pieces

BATCH = 5000
COLUMNS = ["entry", "at", "actor", "action", "subject", "details", "previous_hash", "hash"]
# It steps from each action to the next in the index, where DISTINCT would read every entry.
ACTIONS = """
    WITH RECURSIVE found(name) AS (
        SELECT min(action) FROM audit_entry
        UNION ALL
        SELECT (SELECT min(action) FROM audit_entry WHERE action > name)
        FROM found WHERE name IS NOT NULL
    ) SELECT name FROM found WHERE name IS NOT NULL
"""


def actions_in_use() -> list[str]:
    with connection.cursor() as cursor:
        cursor.execute(ACTIONS)
        return [action for (action,) in cursor.fetchall()]


class EntryFilter(filters.FilterSet):
    """Days and subjects become entry numbers, which every index of the log ends in."""

    action = filters.CharFilter()
    actor = filters.CharFilter(help_text="user:ID, key:ID, command or system.")
    subject = filters.UUIDFilter(method="about", help_text="The subject's random id.")
    first_day = filters.DateFilter(label="From", method="from_day")
    last_day = filters.DateFilter(label="To", method="to_day")

    def about(self, entries: QuerySet[Entry], _: str, subject: UUID) -> QuerySet[Entry]:
        return entries.filter(sequence__in=Entry.objects.filter(subject=subject).values("sequence"))

    def from_day(self, entries: QuerySet[Entry], _: str, day: date) -> QuerySet[Entry]:
        later = Entry.objects.filter(at__gte=_start_of(day)).order_by("at")
        if (first := later.values_list("at", flat=True).first()) is None:
            return entries.none()
        return entries.filter(sequence__gte=min(_numbers_at(first)))

    def to_day(self, entries: QuerySet[Entry], _: str, day: date) -> QuerySet[Entry]:
        earlier = Entry.objects.filter(at__lt=_start_of(day, days_later=1)).order_by("-at")
        if (last := earlier.values_list("at", flat=True).first()) is None:
            return entries.none()
        return entries.filter(sequence__lte=max(_numbers_at(last)))


def _numbers_at(moment: datetime) -> list[int]:
    return list(Entry.objects.filter(at=moment).order_by().values_list("sequence", flat=True))


def _start_of(day: date, days_later: int = 0) -> datetime:
    # At the calendar's very ends, a day's start may not exist in UTC.
    day = min(max(day, date(1970, 1, 1)), date(9000, 1, 1)) + timedelta(days_later)
    return timezone.make_aware(datetime.combine(day, time.min))


def oldest_first(entries: QuerySet[Entry], up_to: int) -> Iterator[Entry]:
    """In batches, so that a slow reader holds neither memory nor the database."""
    entries = entries.filter(sequence__lte=up_to).order_by("sequence")
    batch = list(entries[:BATCH])
    while batch:
        yield from batch
        batch = list(entries.filter(sequence__gt=batch[-1].sequence)[:BATCH])


def export_log(entries: QuerySet[Entry], actor: str) -> StreamingHttpResponse:
    """A CSV file in which each row holds all that its hash was computed from."""
    end = record(actor, "audit.exported").sequence
    before = Entry.objects.filter(sequence=OuterRef("sequence") - 1).values("hash")
    chained = entries.annotate(previous_hash=Subquery(before))

    def rows() -> Iterator[list[str]]:
        yield COLUMNS
        for entry in oldest_first(chained, end):
            yield [*entry.hashed_fields(), vars(entry)["previous_hash"] or "", entry.hash]

    return attachment(f"audit-log-{end}.csv", csv_pieces(rows()))

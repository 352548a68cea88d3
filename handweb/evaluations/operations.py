"""The operations report: what the site decided over some days, and under which settings."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

from django.db.models import Count, QuerySet
from django.utils import timezone

from handweb.accounts.staff import actor_names
from handweb.audit.log import record
from handweb.audit.models import Entry
from handweb.capture.models import Source, Station
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.evaluations.models import OperationsReport
from handweb.policy.models import PolicyChange
from handweb.recognition.models import Attempt
from handweb.training.models import SHIPPED, Activation

EARLIEST = date(2000, 1, 1)
Decision = Attempt.Decision
OUTCOMES = {
    Decision.MATCH: "matches",
    Decision.NO_MATCH: "rejections",
    Decision.UNKNOWN: "unknown",
    Decision.RETRY: "refusals",
}
COUNTS = ("attempts", *OUTCOMES.values())

Period = tuple[datetime, datetime]


def report_operations(first_day: date, last_day: date, actor: str) -> OperationsReport:
    """Count both days and those between, in the site's time zone, and keep the result."""
    if not EARLIEST <= first_day <= last_day <= timezone.localdate():
        message = f"Give a first day from {EARLIEST.year} on, and a last one from then to today."
        raise Refused("invalid", message, HTTPStatus.BAD_REQUEST)
    start, end = (
        timezone.make_aware(datetime.combine(day, moment))
        for day, moment in ((first_day, time.min), (last_day, time.max))
    )
    attempts = Attempt.objects.filter(created_at__range=(start, end), decision__in=OUTCOMES)
    changes = sorted(_changes((start, end)), key=lambda change: change[0])
    names = actor_names()
    content = _count(attempts) | {
        "first_day": first_day.isoformat(),
        "last_day": last_day.isoformat(),
        "time_zone": timezone.get_current_timezone_name(),
        "changes": [
            {
                "at": f"{timezone.localtime(at):%Y-%m-%d %H:%M}",
                "change": change,
                "by": names.get(by, by),
            }
            for at, change, by in changes
        ],
        "handweb": version("handweb"),
    }
    content["checksum"] = hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
    with exclusive():
        report = OperationsReport.objects.create(
            first_day=first_day, last_day=last_day, content=content, actor=actor
        )
        record(actor, "operations.reported", report=report.pk, checksum=content["checksum"])
    return report


def _count(attempts: QuerySet[Attempt]) -> dict[str, Any]:
    names = dict(Station.objects.values_list("pk", "name"))
    places: dict[str, Counter[str]] = defaultdict(Counter)
    deciders: dict[str, Counter[str]] = defaultdict(Counter)
    reasons: Counter[tuple[str, str]] = Counter()
    total: Counter[str] = Counter()
    by = ("station", "source", "decision", "problem", "method", "model_version", "synthetic")
    for row in attempts.order_by().values(*by).annotate(n=Count("*")):
        place = names.get(row["station"]) or f"No station ({Source(row['source']).label.lower()})"
        counts = {"attempts": row["n"], OUTCOMES[row["decision"]]: row["n"]}
        places[place].update(counts)
        total.update(counts, synthetic=row["n"] * row["synthetic"])
        if row["decision"] == Decision.RETRY:
            reasons[place, row["problem"]] += row["n"]
        if row["method"]:
            model = f"version {row['model_version']}" if row["model_version"] else SHIPPED.lower()
            deciders[f"{row['method']}, {model}"].update(counts)

    def listed(tallies: dict[str, Counter[str]]) -> list[dict[str, Any]]:
        return [{"name": n, **{c: tallies[n][c] for c in COUNTS}} for n in sorted(tallies)]

    return {
        "total": {count: total[count] for count in (*COUNTS, "synthetic")},
        "stations": listed(places),
        "deciders": listed(deciders),
        "refusals": [
            {"station": place, "problem": problem, "count": count}
            for (place, problem), count in sorted(reasons.items())
        ],
    }


def _changes(period: Period) -> Iterator[tuple[datetime, str, str]]:
    for change in PolicyChange.objects.filter(
        at__range=period, setting__in=["method", "threshold"]
    ):
        yield (
            change.at,
            f"The {change.setting} went from {change.before} to {change.after}",
            change.actor,
        )
    for activation in Activation.objects.filter(at__range=period).select_related("version"):
        yield activation.at, str(activation), activation.actor
    entries = Entry.objects.filter(at__range=period)
    for entry in entries.filter(action="subject.changed", details__has_key="threshold"):
        now = entry.details["threshold"].replace("None", "the site's")
        yield entry.at, f"One subject's personal threshold became {now}", entry.actor
    for entry in entries.filter(action="classifiers.erased"):
        yield entry.at, "Trained classifiers were erased with a subject", entry.actor

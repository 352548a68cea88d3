"""Asking a station for a scan, and the station's side of taking it.

A station claims a waiting scan, reports its progress, and ends with `scans.arrive` or
`scans.fail`. For a local station a Celery worker does that; a remote one calls the API.
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from functools import partial

from django.db.models import Q, QuerySet
from django.utils import timezone

from biometrics.scanner import Fault, ScannerFault
from handweb.capture import scans
from handweb.capture.models import Scan, Station
from handweb.database import exclusive
from handweb.jobs.queue import enqueue

Progress = Callable[[float], None]

JOB_KINDS: dict[str, str] = {
    Station.Kind.LOCAL: "take_scan",
    Station.Kind.VIRTUAL: "take_virtual_scan",
}
UNWATCHED = timedelta(seconds=5)
"""A page asks after its scan every second. After this long it has been closed."""
TO_DELIVER = timedelta(seconds=60)
"""For a finished picture to be packed and sent."""


class NotWanted(Exception):
    """The scan was cancelled, or the site has given up on it."""


def request_scan(scan: Scan) -> None:
    """Called in the transaction that saves a waiting scan. It ends in `arrive` or `fail`."""
    station, now = scan.station, timezone.now()
    assert station
    assert scan.job
    in_hand = Q(claimed=True) | Q(watched_at__gt=now - UNWATCHED)
    if not station.enabled:
        scans.fail(scan, "station_not_in_use", "This station is out of use. Choose another.")
    elif not station.is_online:
        scans.fail_with(scan, ScannerFault(Fault.OFFLINE))
    elif waiting_at(station).filter(in_hand, due_at__gt=now).exclude(pk=scan.pk).exists():
        # No queue: whoever was at the scanner when its turn came would be taken for this subject.
        scans.fail_with(scan, ScannerFault(Fault.BUSY))
    else:
        Scan.objects.filter(pk=scan.pk).update(due_at=now + Station.SILENCE)
        if kind := JOB_KINDS.get(station.kind):
            enqueue(kind, station.pk, actor=scan.job.actor)


def waiting_at(station: Station) -> QuerySet[Scan]:
    # By state first, of which few are waiting; a station's own scans may be a million.
    waiting = Scan.objects.filter(state=Scan.State.WAITING).values_list("pk", "station")
    return Scan.objects.filter(pk__in=[pk for pk, at in waiting if at == station.pk])


def claim(station: Station) -> Scan | None:
    """The scan that the station should start now. Each is given out once."""
    if not waiting_at(station).filter(claimed=False).exists():
        return None
    with exclusive():
        now = timezone.now()
        for scan in waiting_at(station).filter(claimed=False).order_by("created_at"):
            if scan.watched_at < now - UNWATCHED:
                scans.fail(scan, "not_awaited", "Nobody was waiting, so the scan wasn't started.")
            else:
                Scan.objects.filter(pk=scan.pk).update(claimed=True, due_at=now + Station.SILENCE)
                return scan
    return None


def report(scan: Scan, share: float) -> None:
    """Note how far the scanner is, or raise NotWanted."""
    due_at = timezone.now() + (TO_DELIVER if share == 1 else Station.SILENCE)
    waiting = Scan.objects.filter(pk=scan.pk, state=Scan.State.WAITING)
    if not waiting.update(progress=share, due_at=due_at):
        raise NotWanted


def take_next(station: Station, take: Callable[[Scan, Progress], tuple[bytes, float]]) -> None:
    """Claim a scan and see it through. `take` returns an image and its resolution."""
    if scan := claim(station):
        try:
            with suppress(NotWanted):
                scans.arrive(scan, *take(scan, partial(report, scan)))
        except ScannerFault as fault:
            scans.fail_with(scan, fault)
        except OSError as error:
            scans.fail(scan, "failed", f"{error.strerror}. The site's log has the details.")
            raise

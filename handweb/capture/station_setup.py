"""What an administrator does to stations: find, add, change, pair and remove them."""

import secrets
from datetime import timedelta
from http import HTTPStatus
from typing import Any

from django.db.models import Q
from django.utils import timezone

from handweb.accounts.keys import hash_secret
from handweb.audit.log import record
from handweb.capture import scans
from handweb.capture.models import FoundScanner, Station
from handweb.capture.stations import waiting_at
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue_once

PAIRING_MINUTES = 15


def start_search(actor: str) -> Job:
    """A worker looks, since it may have scanners that the web server's container has not."""
    return enqueue_once("find_scanners", actor=actor)


def add_station(actor: str, **fields: Any) -> Station:
    with exclusive():
        station = _saved(Station(**fields))
        record(actor, "station.added", station=station.pk, kind=station.kind)
    return station


def change_station(station: Station, actor: str, **fields: Any) -> Station:
    with exclusive():
        station.refresh_from_db()
        if station.kind != Station.Kind.LOCAL:
            fields.pop("device", None)
        elif fields.get("device", station.device) != station.device:
            station.model = ""
        for name, value in fields.items():
            setattr(station, name, value)
        record(actor, "station.changed", station=station.pk, fields=",".join(fields))
        return _saved(station)


def _saved(station: Station) -> Station:
    local = Station.objects.filter(kind=Station.Kind.LOCAL).exclude(pk=station.pk)
    if station.kind == Station.Kind.LOCAL:
        if local.filter(device=station.device).exists():
            raise Refused("scanner_in_use", "Another station has this scanner already.")
        if found := FoundScanner.objects.filter(device=station.device).first():
            station.model = found.model
            twins = local.filter(model=found.model).update(has_twin=True)
            station.has_twin = found.has_twin or twins > 0
    station.full_clean(exclude=["pair_by", "seen_at", "check_scan", "check_result", "checked_at"])
    station.save()
    return station


def remove_station(station: Station, actor: str) -> None:
    """Its scans and attempts stay, without a station."""
    with exclusive():
        station.refresh_from_db()
        for scan in waiting_at(station):
            scans.cancel(scan)
        record(actor, "station.removed", station=station.pk)
        if station.check_scan:
            station.check_scan.delete()
        station.delete()


def new_pairing_code(station: Station, actor: str) -> str:
    """A code that works once. The computer that was paired before loses its key."""
    if not station.is_remote:
        raise Refused("not_remote", "Only a station on another computer is paired.")
    code = secrets.token_hex(12)
    with exclusive():
        station.key_hash, station.seen_at = hash_secret(code), None
        station.pair_by = timezone.now() + timedelta(minutes=PAIRING_MINUTES)
        station.save(update_fields=["key_hash", "seen_at", "pair_by"])
        record(actor, "station.pairing_opened", station=station.pk)
    return code


def find_station(secret: str) -> Station | None:
    """By its key, or by a pairing code that hasn't run out."""
    current = Q(pair_by=None) | Q(pair_by__gt=timezone.now())
    return Station.objects.filter(current, key_hash=hash_secret(secret)).first()


def pair(station: Station, device: str, model: str) -> str:
    """Exchange the code that found `station` for its key."""
    key = f"hws_{secrets.token_urlsafe(32)}"
    with exclusive():
        unpaired = Station.objects.filter(pk=station.pk, key_hash=station.key_hash)
        if not unpaired.update(key_hash=hash_secret(key), pair_by=None, device=device, model=model):
            raise Refused("code_used", "This code has been used.", HTTPStatus.FORBIDDEN)
        record(f"station:{station.pk}", "station.paired", station=station.pk)
    return key


def note_seen(station: Station) -> None:
    """A station calls several times a second, and few of those calls need write."""
    now = timezone.now()
    if station.seen_at is None or now - station.seen_at > Station.SILENCE / 4:
        Station.objects.filter(pk=station.pk, key_hash=station.key_hash).update(seen_at=now)

"""What `handweb doctor` looks at. Each check yields what is wrong, with what to do about it."""

import shutil
from collections.abc import Callable, Iterator
from datetime import timedelta

from cryptography.exceptions import InvalidTag
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import BinaryField
from django.utils import timezone
from kombu.exceptions import OperationalError

from biometrics.scanner import ScannerFault, list_devices
from handweb.capture.models import Scan, Station
from handweb.celery import app
from handweb.gallery.hands import outdated_hands
from handweb.gallery.models import EnrolledHand
from handweb.jobs.health import silent_queues
from handweb.operations.base import is_migrated
from handweb.vault import keys
from handweb.vault.inventory import files_and_owners, sealed_models
from handweb.vault.models import SiteSecret, unseal_with

Problems = Iterator[str]

LOW_DISK_BYTES = 2**30
# A file is written a moment before its row.
ORPHAN_AGE = timedelta(hours=1)
FROM_BACKUP = "Restore a backup."


def database() -> Problems:
    if not is_migrated():
        yield "It is empty, or older than this version. Run handweb prepare, or check HANDWEB_DATA."
    elif connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            yield f"Its file is damaged. {FROM_BACKUP}"


def key() -> Problems:
    try:
        keys.unwrap(SiteSecret.objects.get().wrapped_key)
    except keys.KeyProblem as problem:
        yield str(problem)
    except SiteSecret.DoesNotExist:
        yield "The site has none yet. Run handweb prepare."


def key_file() -> Problems:
    if settings.KEYS.is_relative_to(settings.DATA):
        yield "It is inside the data folder, so a copy of that opens every scan. Move it out."
    if keys.key_file().stat().st_mode & 0o077:
        yield f"Other users can read it. Run chmod 600 {keys.key_file()}."
    if len(keys.site_keys()) > 1:
        yield "A rotation was interrupted. Run handweb rotatekey again."


def disk() -> Problems:
    if (free := shutil.disk_usage(settings.DATA).free) < LOW_DISK_BYTES:
        yield f"Only {free // 2**20} MB are free in {settings.DATA}."


def broker() -> Problems:
    try:
        with app.connection_for_write() as line:
            line.ensure_connection(max_retries=0, timeout=5)
    except OperationalError as error:
        yield f"It can't be reached: {error}"


def workers() -> Problems:
    for queue in silent_queues():
        yield f"None answers on the {queue} queue. Is the site running, with its scheduler?"


def scanners() -> Problems:
    stations = Station.objects.filter(enabled=True)
    for station in stations:
        if not station.is_online:
            yield f"{station} is offline. Start handweb station on its computer."
    if local := stations.filter(kind=Station.Kind.LOCAL):
        try:
            devices = list_devices()
        except ScannerFault as fault:
            yield fault.advice
            return
        for station in local:
            if not any(station.device == d.name or station.model == d.model for d in devices):
                yield f"The scanner of {station} isn't there. Check its power and its cable."


def checksums() -> Problems:
    """Everything encrypted carries a checksum, which opening it tests."""
    for name, owner in files_and_owners():
        try:
            if owner:
                owner.read_file(name.partition(".")[2])
        except (InvalidTag, ValueError):
            yield f"The file {name} is damaged. {FROM_BACKUP}"
        except FileNotFoundError:
            continue  # Deleted since it was listed.
    for model in sealed_models():
        fields = [field.name for field in model._meta.fields if isinstance(field, BinaryField)]
        columns = [name for name in fields if name.startswith("sealed_")]
        rows = model._default_manager.order_by().values_list("pk", "wrapped_key", *columns)
        for pk, wrapped_key, *sealed in rows.iterator(200):
            try:
                for value in filter(None, sealed):
                    unseal_with(wrapped_key, value)
            except (InvalidTag, ValueError, keys.KeyProblem):
                yield f"The {model._meta.verbose_name} {pk} is damaged. {FROM_BACKUP}"


def files() -> Problems:
    with_image = Scan.objects.filter(has_image=True)
    for scan in with_image.only("pk").iterator():
        name = scan.file_name("original")
        if not default_storage.exists(name) and with_image.filter(pk=scan.pk).exists():
            yield f"The file {name} is missing. {FROM_BACKUP}"
    if orphans := orphan_files():
        yield f"Files that belong to nothing: {len(orphans)}. Add --delete-orphans."


def orphan_files() -> list[str]:
    """What a crash left behind. Their keys are gone, so nobody can read them."""
    old = timezone.now() - ORPHAN_AGE
    ownerless = [name for name, owner in files_and_owners() if owner is None]
    return [
        name
        for name in ownerless
        if default_storage.exists(name) and default_storage.get_modified_time(name) < old
    ]


def templates() -> Problems:
    if waiting := outdated_hands().count():
        yield f"Hands that wait to be rebuilt after an upgrade: {waiting}. The site does that."
    if lost := EnrolledHand.objects.filter(version="").count():
        yield f"Hands that couldn't be rebuilt, and must be enrolled again: {lost}."


FOUNDATIONS: list[Callable[[], Problems]] = [database, key]
"""If one of these fails, no later check can be made."""
CHECKS = [*FOUNDATIONS, key_file, disk, broker, workers, scanners, checksums, files, templates]

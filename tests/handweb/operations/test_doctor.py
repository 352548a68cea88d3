import io
import os

import pytest
from django.core.management import CommandError, call_command

from handweb.capture.models import Scan, Station
from handweb.gallery.models import StoredTemplate
from handweb.jobs.tasks import ask_for_pulses


def doctor(*arguments):
    """The lines that aren't ok."""
    output = io.StringIO()
    try:
        call_command("doctor", *arguments, stdout=output)
    except CommandError:
        return [line for line in output.getvalue().splitlines() if not line.endswith(" ok")]
    return []


@pytest.fixture
def healthy(enrol):
    enrol(1)
    ask_for_pulses()
    assert doctor() == []


def test_a_stopped_site_has_no_workers(site):
    assert [line.split()[0] for line in doctor()] == ["workers"] * 3


def test_each_kind_of_damage_is_named(healthy, settings):
    flipped, missing, _ = (scan.file_name("original") for scan in Scan.objects.all())
    (settings.MEDIA_ROOT / flipped).write_bytes(
        b"\0" + (settings.MEDIA_ROOT / flipped).read_bytes()
    )
    (settings.MEDIA_ROOT / missing).unlink()
    template = StoredTemplate.objects.first()
    template.sealed_template = bytes(template.sealed_template)[:-1]
    template.save()
    Station.objects.create(name="Annexe", kind="remote")
    assert doctor() == [
        "scanners   Annexe is offline. Start handweb station on its computer.",
        f"checksums  The file {flipped} is damaged. Restore a backup.",
        f"checksums  The stored template {template.pk} is damaged. Restore a backup.",
        f"files      The file {missing} is missing. Restore a backup.",
    ]


def test_only_old_orphans_are_deleted(healthy, settings):
    old, arriving = (settings.MEDIA_ROOT / "scan" / name for name in ("a.original", "b.original"))
    old.touch(), arriving.touch()
    os.utime(old, (0, 0))
    assert doctor() == ["files      Files that belong to nothing: 1. Add --delete-orphans."]
    assert doctor("--delete-orphans") == []
    assert (old.exists(), arriving.exists()) == (False, True)

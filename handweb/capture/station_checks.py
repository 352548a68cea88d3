"""A station's check: one scan that tests the scanner and judges its glass and light."""

from datetime import timedelta
from typing import TypedDict

from django.utils import timezone

from biometrics.extraction import extract
from biometrics.problems import Unusable
from biometrics.reading import read_scan
from biometrics.scanner import check_glass
from handweb.audit.log import record
from handweb.capture.intake import receiving, submit
from handweb.capture.models import Scan, Station
from handweb.errors import Refused

PICTURE_MINUTES = 10
"""How long a check's picture is kept. It may show a hand that belongs to no subject."""
# A large hand with its fingers spread, in millimetres.
SMALLEST_BED = (180, 220)


class CheckResult(TypedDict):
    findings: dict[str, str]
    """Advice by the code of each thing that is wrong."""
    dpi: float | None
    bed_mm: list[int] | None
    colour: bool | None
    middle_finger_mm: float | None
    """If a hand lay on the glass. It can be held against a ruler, to check the scale."""


def start_check(station: Station, actor: str) -> Scan:
    with receiving([station], None) as [scan]:
        station.refresh_from_db()
        if earlier := station.check_scan:
            if earlier.is_pending:
                raise Refused("check_under_way", "This station is being checked already.")
            earlier.delete()
        submit(scan, "check_station", scan.pk, actor)
        Station.objects.filter(pk=station.pk).update(check_scan=scan)
        record(actor, "station.checked", station=station.pk)
    station.refresh_from_db()
    return scan


def judge(scan: Scan) -> CheckResult:
    if scan.problem or scan.dpi is None:
        return _no_picture(scan.problem, scan.advice)
    try:
        picture = read_scan(scan.read_file("original"), scan.dpi)
    except Unusable as refusal:
        return _no_picture(refusal.problem, refusal.advice)
    try:
        finger = round(extract(picture).measurements["middle_length"], 1)
        findings = {}
    except Unusable:
        finger = None
        findings = check_glass(picture.pixels, scan.dpi / picture.reduction).advice
    bed = [round(side / scan.dpi * 25.4) for side in picture.size]
    if any(side < least for side, least in zip(sorted(bed), SMALLEST_BED, strict=True)):
        findings["small_bed"] = (
            f"The picture covers only {bed[0]} × {bed[1]} mm, too little for a large hand. If the "
            "glass is larger than that, the driver misstates its resolution or crops the scan."
        )
    colour = picture.pixels.ndim == 3
    return CheckResult(
        findings=findings, dpi=scan.dpi, bed_mm=bed, colour=colour, middle_finger_mm=finger
    )


def _no_picture(problem: str, advice: str) -> CheckResult:
    return CheckResult(
        findings={problem: advice}, dpi=None, bed_mm=None, colour=None, middle_finger_mm=None
    )


def delete_old_pictures() -> None:
    old = timezone.now() - timedelta(minutes=PICTURE_MINUTES)
    checks = Station.objects.values("check_scan")
    if (stale := Scan.objects.filter(pk__in=checks, created_at__lt=old)).exists():
        stale.delete()

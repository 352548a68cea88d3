"""Virtual scanners, each of which puts a different kind of hand on the glass."""

import secrets

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.scanner import acquire, file_scanner, has_libsane
from biometrics.synthetic import marked_png
from handweb.capture.models import Scan, Station
from handweb.capture.station_setup import add_station
from handweb.capture.stations import Progress
from handweb.demo.cast import Cast, hand_of
from handweb.enrolment.models import Take
from handweb.gallery.models import EnrolledHand
from handweb.subjects.models import Subject

DPI = 150
# A virtual station's address says what it shows.
OWN, STRANGER, CARELESS = "own", "stranger", "careless"
NAMES = {
    OWN: "Virtual scanner",
    STRANGER: "Virtual scanner: a stranger's hand",
    CARELESS: "Virtual scanner: closed fingers, dirty glass",
}


def fill(cast: Cast) -> None:
    for device, name in NAMES.items():
        add_station(cast.admin.actor, name=name, kind=Station.Kind.VIRTUAL, device=device)


def take(scan: Scan, progress: Progress) -> tuple[bytes, float]:
    """Where libsane is installed, the picture passes through it as a real scanner's would."""
    assert scan.station
    is_check = scan.station.check_scan_id == scan.pk
    shows = scan.station.device
    pixels = _empty_bed(shows == CARELESS) if is_check else _hand(scan, shows)
    if not has_libsane():
        return marked_png(pixels, DPI), DPI
    with file_scanner(pixels, scan.station.driver_options) as scanner:
        acquired = acquire(scanner, progress)
    return marked_png(acquired.pixels, acquired.dpi), acquired.dpi


def _hand(scan: Scan, shows: str) -> NDArray[np.uint8]:
    """The hand that is being enrolled or claimed or, to identify, any that is enrolled."""
    subject = scan.subject or _anyone()
    take = Take.objects.filter(scan=scan).first()
    enrolled = EnrolledHand.objects.filter(subject=subject).values_list("side", flat=True).first()
    side = (take and take.enrolment.side) or enrolled or "right"
    hand = hand_of(None if shows == STRANGER else subject, side)
    return hand.scan(secrets.randbits(32), DPI, spread=0 if shows == CARELESS else None).pixels


def _anyone() -> Subject | None:
    return Subject.objects.recognisable().filter(hands__isnull=False).order_by("?").first()


def _empty_bed(dirty: bool) -> NDArray[np.uint8]:
    random = np.random.default_rng()
    marks = np.zeros((11 * DPI, round(8.5 * DPI), 3), np.uint8)
    for x, y in random.integers(200, 700, (5 * dirty, 2)).tolist():
        cv2.ellipse(marks, (x, y), (34, 48), x, 0, 360, (45, 42, 40), cv2.FILLED)
    return cv2.blur(marks, (15, 15)) + random.integers(20, 26, marks.shape, np.uint8)

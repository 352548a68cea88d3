"""Showing someone a hand, which the audit log records."""

from contextlib import suppress
from http import HTTPStatus

from biometrics.problems import Unusable
from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.capture.scans import preview
from handweb.errors import Refused


def record_view(scan: Scan, actor: str, shown: str) -> None:
    record(actor, "hand.viewed", scan.subject_id, scan=scan.pk, shown=shown)


def view_image(scan: Scan, actor: str) -> bytes:
    """Return a JPEG of the scan, at the size at which it was measured."""
    if scan.has_image and not scan.is_pending:
        # The file of a scan that was cancelled has never been read, and may be no picture.
        with suppress(Unusable):
            jpeg = preview(scan)
            record_view(scan, actor, "image")
            return jpeg
    raise Refused("no_image", "There is no image of this scan.", HTTPStatus.NOT_FOUND)

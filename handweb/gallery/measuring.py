"""Where a stored scan becomes a template."""

import json
import zlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

from biometrics.extraction import extract
from biometrics.matching import Template
from biometrics.problems import Unusable
from biometrics.reading import preview_jpeg, read_scan
from handweb.capture.models import Scan
from handweb.capture.scans import forget_image
from handweb.gallery.models import StoredTemplate
from handweb.policy.models import Policy
from handweb.vault.secret import keyed_hash, site_secret

# An image that is reduced more than this is too slow to decode whenever a page shows it.
LARGE_REDUCTION = 2
MEASURED_FIELDS = ["state", "problem", "advice", "digest", "tagged_dpi", "has_preview"]


@dataclass
class Measurement:
    """The result of slow work, which is done outside a transaction and then saved inside one."""

    scan: Scan
    stored: StoredTemplate | None = None
    """None if the scan was refused. Its `problem` and `advice` say why."""
    preview: bytes | None = None

    def save(self) -> None:
        scan = self.scan
        # Without a digest, the file couldn't be read as a picture.
        keep_image = bool(scan.digest) and Policy.current().keep_images
        if keep_image and self.preview:
            scan.write_file("preview", self.preview)
            scan.has_preview = True
        scan.save(update_fields=MEASURED_FIELDS)
        if self.stored:
            self.stored.save(force_insert=True)
        if scan.has_image and not keep_image:
            forget_image(scan)


@contextmanager
def measuring(scan: Scan) -> Iterator[Future[Measurement]]:
    """Measure in another thread, so that the caller can use the database meanwhile."""
    site_secret()  # Once it is cached, measuring needs no connection of its own.
    with ThreadPoolExecutor(1) as thread:
        yield thread.submit(measure, scan)


def measure(scan: Scan) -> Measurement:
    """Read and measure a scan's image, writing nothing."""
    measurement = Measurement(scan)
    if not scan.has_image:
        return measurement
    try:
        image = read_scan(scan.read_file("original"), scan.dpi, exact=True)
        assert image.digest is not None
        scan.digest, scan.tagged_dpi = keyed_hash("pixels", image.digest), image.tagged_dpi
        if image.reduction > LARGE_REDUCTION:
            measurement.preview = preview_jpeg(image)
        hand = extract(image)
    except Unusable as refusal:
        scan.state, scan.problem, scan.advice = Scan.State.REFUSED, refusal.problem, refusal.advice
        return measurement
    except FileNotFoundError:  # As a rule, its subject has just been erased.
        scan.state, scan.problem = Scan.State.REFUSED, "image_missing"
        scan.advice = "The scan's file is gone. Scan the hand again."
        return measurement
    template = Template.of(hand)
    stored = StoredTemplate(scan=scan, version=template.version, side=template.side.value)
    stored.sealed_template = stored.seal(template.to_bytes())
    stored.outline = hand.as_json()  # Judging needs it at once.
    stored.sealed_outline = stored.seal(zlib.compress(json.dumps(stored.outline).encode(), 1))
    scan.state, measurement.stored = Scan.State.MEASURED, stored
    return measurement

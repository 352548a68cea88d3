"""A study as a ZIP archive for other researchers. It is made as it is sent, and never stored."""

import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from biometrics.evaluation.collection import EVENTS_FILE, write_events
from biometrics.evaluation.datasets import COLUMNS, Label
from biometrics.reading import lossless_png
from biometrics.tables import Cell, write_csv
from handweb.audit.log import record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.studies.evidence import Evidence, consenting, evidence
from handweb.studies.models import Study

Outlined = list[tuple[Label, dict[str, Any]]]

README = """\
Scans of {side} hands, planned as {visits} visit(s) of {scans} scans at least {gap} hour(s) apart.
This is biometric data under pseudonyms. It is not anonymous: a hand identifies its owner.

images/           Lossless copies, without metadata, named SUBJECT_VISIT_SCAN.png.
labels.csv        Whose hand each image shows, in the order of capture. Age is within a year.
collection.csv    Scans that were refused, retaken, dropped, flagged or moved.
measurements.csv  The ten measurements, in the unit given (its square for the area).
points.csv        The 48 points, in pixels from the image's top left corner.
chain_codes.csv   The contour as a Freeman code, with its first pixel and its step in pixels.

For error rates: handweb evaluate THIS_ARCHIVE --out report
"""


def export_study(study: Study, actor: str) -> Iterator[bytes]:
    """Refuse at once, or record the export and return the archive's bytes."""
    shared = evidence(study, shared_only=True)
    if not shared.samples:
        raise Refused(
            "nothing_to_export",
            "There is nothing to export. It takes scans whose images were kept, of people whose "
            "consent allows sharing.",
        )
    with exclusive():
        record(actor, "study.exported", study=study.pk, images=len(shared.samples))
        for pseudonym in sorted({label.subject for label, _ in shared.samples}):
            record(actor, "hand.exported", shared.subjects[pseudonym], study=study.pk)
    return _zipped(_files(study, shared))


def _files(study: Study, shared: Evidence) -> Iterator[tuple[str, bytes]]:
    sent: Outlined = []
    for pseudonym, samples in groupby(shared.samples, lambda pair: pair[0].subject):
        # A download takes minutes, in which someone may withdraw.
        if not consenting(study, shared_only=True).filter(pseudonym=pseudonym).exists():
            continue
        for label, stored in samples:
            try:
                image = lossless_png(stored.scan.read_file("original"))
            except FileNotFoundError:  # Dropped or erased just now.
                continue
            outline = {name: part for name, part in stored.outline.items() if name != "contour"}
            sent.append((label, outline))
            yield label.file, image
    sharing = set(consenting(study, shared_only=True).values_list("pseudonym", flat=True))
    yield EVENTS_FILE, write_events(event for event in shared.events if event.subject in sharing)
    for table in (_labels, _measurements, _points, _chain_codes):
        yield f"{table.__name__.lstrip('_')}.csv", write_csv(table(sent) if sent else [])
    plan = {"visits": study.visits, "scans": study.scans_per_visit, "gap": study.gap_hours}
    yield "README.txt", README.format(side=study.side, **plan).encode()


def _labels(sent: Outlined) -> Iterator[list[Cell]]:
    yield list(COLUMNS)
    for label, _ in sent:
        # Every digit, so that the scale read back is the very same number.
        dpi = label.dpi and (int(label.dpi) if label.dpi.is_integer() else f"{label.dpi:.15f}")
        yield [dpi if column == "dpi" else getattr(label, column) for column in COLUMNS]


def _measurements(sent: Outlined) -> Iterator[list[Cell]]:
    names = list(sent[0][1]["measurements"])
    yield ["file", "unit", *names]
    for label, outline in sent:
        yield [label.file, outline["unit"], *(outline["measurements"][name] for name in names)]


def _points(sent: Outlined) -> Iterator[list[Cell]]:
    count = len(sent[0][1]["points"])
    yield ["file", *(f"{axis}{number}" for number in range(1, count + 1) for axis in "xy")]
    for label, outline in sent:
        yield [label.file, *(value for point in outline["points"] for value in point)]


def _chain_codes(sent: Outlined) -> Iterator[list[Cell]]:
    yield ["file", "start_x", "start_y", "step", "chain_code"]
    for label, outline in sent:
        yield [label.file, *outline["chain_start"], outline["chain_step"], outline["chain_code"]]


class _Outbox:
    """A file that can't seek, which makes zipfile write strictly in order."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: bytes) -> int:
        self._written += data
        return len(data)

    def flush(self) -> None:
        pass

    close = flush

    def take(self) -> bytes:
        data = bytes(self._written)
        self._written.clear()
        return data


def _zipped(files: Iterator[tuple[str, bytes]]) -> Iterator[bytes]:
    outbox = _Outbox()
    with zipfile.ZipFile(outbox, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data, compresslevel=0 if name.endswith(".png") else None)
            yield outbox.take()
    yield outbox.take()

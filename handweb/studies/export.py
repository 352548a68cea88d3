"""A study as a ZIP archive for other researchers. It is made as it is sent, and never stored."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import Any
from uuid import UUID

from django.http import StreamingHttpResponse

from biometrics.evaluation.collection import EVENTS_FILE, write_events
from biometrics.evaluation.datasets import COLUMNS, Label
from biometrics.reading import lossless_png
from biometrics.tables import Cell, write_csv
from handweb.audit.log import record, record_each
from handweb.database import exclusive
from handweb.downloads import attachment, zip_pieces
from handweb.enrolment.evidence import Evidence
from handweb.errors import Refused
from handweb.gallery.models import StoredTemplate
from handweb.studies.evidence import consenting, evidence
from handweb.studies.models import Study

OUTLINE_PARTS = ("unit", "measurements", "points", "chain_start", "chain_step", "chain_code")
Outlined = list[tuple[Label, dict[str, Any]]]

README = """\
The plan: {plan}
This is biometric data under pseudonyms. It is not anonymous: a hand identifies its owner.

images/           Lossless copies, without metadata, named SUBJECT_VISIT_SCAN.png.
labels.csv        Whose hand each image shows, in the order of capture. Age is within a year.
collection.csv    Scans that were refused, retaken, dropped, flagged or moved.
measurements.csv  The ten measurements, in the unit given (its square for the area).
points.csv        The 48 points, in pixels from the image's top left corner.
chain_codes.csv   The contour as a Freeman code, with its first pixel and its step in pixels.

For error rates: handweb evaluate THIS_ARCHIVE --out report
"""


def export_study(study: Study, actor: str) -> StreamingHttpResponse:
    with exclusive():
        shared = evidence(study, shared_only=True)
        if not shared.labels:
            raise Refused(
                "nothing_to_export",
                "There is nothing to export. It takes scans whose images were kept, of people "
                "whose consent allows sharing.",
            )
        pseudonyms = _pseudonyms(study)
        record(actor, "study.exported", study=study.pk, images=len(shared.labels))
        owners = {UUID(label.subject) for label in shared.labels}
        record_each(actor, "hand.exported", owners, study=study.pk)
    mark = "synthetic-" * any(label.synthetic for label in shared.labels)
    return attachment(f"{mark}study-{study.pk}.zip", zip_pieces(_files(study, shared, pseudonyms)))


def _pseudonyms(study: Study) -> dict[str, str]:
    sharing = consenting(study, shared_only=True).values_list("subject", "pseudonym")
    return {str(subject): pseudonym for subject, pseudonym in sharing}


def _files(
    study: Study, shared: Evidence, pseudonyms: dict[str, str]
) -> Iterator[tuple[str, bytes]]:
    sent: Outlined = []
    numbers: Counter[str] = Counter()
    # Any other order would tell who came when.
    for label in sorted(shared.labels, key=lambda label: pseudonyms[label.subject]):
        # A download takes minutes, in which someone may withdraw.
        owner = consenting(study, shared_only=True).filter(subject=UUID(label.subject))
        theirs = StoredTemplate.objects.filter(scan__subject__in=owner.values("subject"))
        if stored := theirs.filter(scan=UUID(label.file)).select_related("scan").first():
            pseudonym = pseudonyms[label.subject]
            numbers[visit := f"{pseudonym}_{label.visit}"] += 1
            name = f"images/{visit}_{numbers[visit]}.png"
            outline = {part: stored.outline[part] for part in OUTLINE_PARTS}
            sent.append((replace(label, file=name, subject=pseudonym), outline))
            yield name, lossless_png(stored.scan.read_file("original"))
    still = _pseudonyms(study)
    events = (e._replace(subject=still[e.subject]) for e in shared.events if e.subject in still)
    yield EVENTS_FILE, write_events(sorted(events))
    if sent:
        yield "labels.csv", write_csv(_labels(sent))
        yield "measurements.csv", write_csv(_measurements(sent))
        yield "points.csv", write_csv(_points(sent))
        yield "chain_codes.csv", write_csv(_chain_codes(sent))
    yield "README.txt", README.format(plan=study.plan).encode()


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

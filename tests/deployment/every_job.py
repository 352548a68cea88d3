"""Starts the jobs that need more than a call or two. A live site's shell imports it."""

import io
import zipfile

from biometrics.tables import write_csv
from handweb.audit.verifying import start_verification
from handweb.capture.station_setup import start_search
from handweb.evaluations import runs
from handweb.evaluations.sources import GALLERY
from handweb.gallery.models import EnrolledHand
from handweb.gallery.tasks import rebuild_if_outdated
from handweb.imports.receiving import receive_archive, receive_table
from handweb.imports.rows import Options
from handweb.imports.running import start_import
from handweb.jobs.queue import enqueue
from handweb.privacy.erasure import start_erasing
from handweb.subjects.bulk import start_changing
from handweb.subjects.models import Subject
from handweb.training.comparing import compare
from handweb.training.models import ModelVersion
from handweb.training.retraining import retrain
from tests.site import ACTOR, DPI, hand_image

IMPORTED = 20  # Enough for the import to ask for a helper.


def fill_the_gallery():
    rows = [["code", "consent"], *([f"I{n}", "yes"] for n in range(IMPORTED))]
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        labels = [["file", "subject"]]
        for person in range(IMPORTED):
            for scan in range(3):
                archive.writestr(f"{person}-{scan}.jpg", hand_image(200 + person, scan))
                labels.append([f"{person}-{scan}.jpg", f"I{person}"])
        archive.writestr("labels.csv", write_csv(labels))
    start_import(receive_table(write_csv(rows), "people.csv", Options(), ACTOR), ACTOR)
    options = Options(dpi=DPI, consented=True)
    start_import(receive_archive(file, "scans.zip", options, ACTOR), ACTOR)
    start_search(ACTOR)


def use_the_gallery():
    retrain(ACTOR, starts=1, epochs=50)
    runs.start(runs.propose(GALLERY), ACTOR)
    start_verification(ACTOR)
    enqueue("apply_retention", actor=ACTOR)


def compare_versions():
    compare(ModelVersion.objects.get(actor=ACTOR), None, ACTOR)


def change_the_gallery():
    start_changing(Subject.objects.filter(code="I2"), "suspend", ACTOR)
    start_erasing(Subject.objects.filter(code__in=["I0", "I1"]), ACTOR)
    hand = EnrolledHand.objects.get(subject__code="A")
    hand.version = "0:earlier"
    hand.save()
    rebuild_if_outdated()

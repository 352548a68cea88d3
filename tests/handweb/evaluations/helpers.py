import io
import zipfile
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from handweb.evaluations import reports, runs
from handweb.evaluations.datasets import register_dataset
from tests.site import ACTOR, DPI, hand_image

NAMES = ("Alder", "Birch", "Cedar")


def next_week():
    return timezone.localdate() + timedelta(days=7)


def archive(scans=2):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as zipped:
        for identity, name in enumerate(NAMES, 1):
            for n in range(scans):
                zipped.writestr(f"{name}/{n}.jpg", hand_image(identity, n))
    return SimpleUploadedFile("hands.zip", file.getvalue())


def described(**changes):
    return {"name": "Bench", "source": "Generated", "keep_until": next_week(), "dpi": DPI} | changes


def new_dataset(scans=2, **changes):
    return register_dataset(archive(scans), ACTOR, **described(**changes))


def evaluate(source="gallery", **choices):
    return runs.start(runs.propose(source, **choices), ACTOR)


def exported(evaluation):
    return {kind: b"".join(reports.download(evaluation, kind, ACTOR)) for kind in reports.EXPORTS}

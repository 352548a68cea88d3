"""Tables and archives, and importing them to the end."""

import io
import zipfile

from handweb.imports.receiving import receive_archive, receive_table
from handweb.imports.rows import Options
from handweb.imports.running import start_import
from tests.site import ACTOR, DPI, hand_image


def scans_of(code, identity, placements=range(3), folder=""):
    return {f"{code}/{folder}{n}.jpg": hand_image(identity, n) for n in placements}


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    file.seek(0)
    return file


def preview_table(text, **options):
    return receive_table(text.encode(), "people.csv", Options(**options), ACTOR)


def preview_images(files, **options):
    options = {"consented": True, "dpi": DPI} | options
    return receive_archive(zipped(files), "scans.zip", Options(**options), ACTOR)


def run(batch):
    batch = start_import(batch, ACTOR)
    batch.job.refresh_from_db()
    assert batch.state == "finished", batch.job.error
    return batch


def import_table(text, **options):
    return run(preview_table(text, **options))


def import_images(files, **options):
    return run(preview_images(files, **options))


def outcomes(batch):
    return [person.outcome for person in batch.people.all()]


def fates(batch):
    """Each file's problem, or its outcome if it has none."""
    return {str(file): file.problem or file.outcome for file in batch.files.all()}

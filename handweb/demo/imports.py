"""A table that has been imported, and an archive whose preview is ready to start."""

import io
import zipfile

from biometrics.tables import Cell, write_csv
from handweb.demo.cast import DPI, Cast
from handweb.imports.receiving import receive_archive, receive_table
from handweb.imports.rows import Options
from handweb.imports.running import start_import
from handweb.jobs.tasks import run_job
from handweb.subjects.models import Subject

TABLE: list[list[Cell]] = [
    ["Code", "First name", "Last name", "Year of birth", "Consent"],
    ["0041", "Teal", "Aspen", 1984, "yes"],
    ["0042", "Umber", "Linden", 1991, "yes"],
    ["0043", "Slate", "Juniper", 1977, "no"],
    ["0044", "Ochre", "Spruce", "the sixties", "yes"],
]


def fill(cast: Cast) -> None:
    actor = cast.admin.actor
    table = receive_table(write_csv(TABLE), "synthetic-people.csv", Options("Visitors"), actor)
    # Run here and now, so that its people are marked before anyone sees them.
    run_job(str(start_import(table, actor).job_id))
    Subject.objects.update(synthetic=True)

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        people = [cast.register(), cast.register(), cast.register(consent=False)]
        for subject in people:
            _add_scans(archive, subject, cast)
        archive.writestr(f"{people[0].code}/4.jpg", cast.sample(people[0], spread=0).data)
    receive_archive(file, "synthetic-scans.zip", Options(dpi=DPI), actor)


def _add_scans(archive: zipfile.ZipFile, subject: Subject, cast: Cast) -> None:
    for number in range(1, 4):
        archive.writestr(f"{subject.code}/{number}.jpg", cast.sample(subject).data)

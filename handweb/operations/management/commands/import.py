# ruff: noqa: N999 - Django names a command after its module.
import sys
import threading
from argparse import ArgumentParser
from collections import Counter
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from biometrics.archives import Archive, Folder, UnreadableFiles
from biometrics.reading import MAX_DPI, MIN_DPI
from biometrics.tables import csv_lines
from handweb.audit.log import COMMAND
from handweb.imports.models import Import, Outcome
from handweb.imports.receiving import receive_images, receive_table
from handweb.imports.results import outcome_label, result_rows, tally
from handweb.imports.rows import Options
from handweb.imports.running import discard_import, start_import
from handweb.jobs.queue import wait_for
from handweb.jobs.tasks import run_job
from handweb.operations.base import SiteCommand, prepare_site

REPORT_SECONDS = 5


class Command(SiteCommand):
    help = (
        "Import subjects from a CSV or XLSX table, or enrol them from a folder or a ZIP archive. "
        "Prints a CSV line for each row and file, and exits with 1 if any was refused."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        def flag(name: str, meaning: str, **options: Any) -> None:
            parser.add_argument(name, action="store_true", help=meaning, **options)

        parser.add_argument("path", type=Path, metavar="PATH")
        parser.add_argument("--group", default="", metavar="NAME", help="add everyone to it")
        parser.add_argument("--dpi", type=float, metavar="N", help="only if you know it")
        flag("--consented", "everyone has signed the current notice")
        flag("--allows-export", "their consent covers sharing for research")
        flag("--overwrite", "change details that subjects already have", dest="overwrites")
        flag("--dry-run", "only show the preview")

    def handle(self, path: Path, dry_run: bool, **given: Any) -> None:
        options = Options(**{field.name: given[field.name] for field in fields(Options)})
        if options.dpi is not None and not MIN_DPI <= options.dpi <= MAX_DPI:
            raise CommandError(f"--dpi must be from {MIN_DPI} to {MAX_DPI}.", returncode=2)
        prepare_site()
        try:
            batch = self._receive(path, options)
        except (OSError, UnreadableFiles) as error:
            raise CommandError(str(error), returncode=2) from None
        self._say(batch.reading)
        if not dry_run:
            self._run(start_import(batch, COMMAND))
        for line in csv_lines(result_rows(batch)):
            self.stdout.write(line, ending="")
        counts = tally(batch)
        self._summarise("People", counts.people, dry_run)
        self._summarise("Images", counts.files, dry_run)
        if dry_run:
            discard_import(batch, COMMAND)
        if counts.people[Outcome.REFUSED] or counts.files[Outcome.REFUSED]:
            sys.exit(1)

    def _receive(self, path: Path, options: Options) -> Import:
        def report(done: int, total: int) -> None:
            if done % 1000 == 0:
                self._say(f"Stored {done:,} of {total:,} images")

        name = path.resolve().name
        if not path.is_dir() and path.suffix.lower() != ".zip":
            return receive_table(path.read_bytes(), name, options, COMMAND)
        with ExitStack() as stack:
            files = Folder(path) if path.is_dir() else Archive(stack.enter_context(path.open("rb")))
            return receive_images(files, name, options, COMMAND, report)

    def _run(self, batch: Import) -> None:
        """Whichever claims the job first runs it: one of the site's workers, or this process."""
        job = batch.job
        assert job
        threading.Thread(target=run_job, args=[str(job.pk)], daemon=True).start()
        while not wait_for(job, REPORT_SECONDS):
            job.refresh_from_db()
            self._say(job.note)
        job.refresh_from_db()
        if job.state != job.State.DONE:
            raise CommandError(job.error or "The import was cancelled.")

    def _summarise(self, what: str, counts: Counter[str], expected: bool) -> None:
        if parts := [f"{n:,} {outcome_label(o, expected).lower()}" for o, n in counts.items()]:
            self._say(f"{what}: {', '.join(parts)}.")

    def _say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)

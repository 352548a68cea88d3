from argparse import ArgumentParser
from itertools import islice
from typing import Any

from django.core.files.storage import default_storage
from django.core.management import CommandError

from handweb.operations.base import SiteCommand
from handweb.operations.checkup import CHECKS, FOUNDATIONS, files, orphan_files

MOST_SHOWN = 20


class Command(SiteCommand):
    help = "Check the site, and say what to do about each problem. Exits with 1 if there is one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--delete-orphans", action="store_true", help="delete files that belong to nothing"
        )

    def handle(self, delete_orphans: bool, **_: Any) -> None:
        failed = []
        for check in CHECKS:
            name = check.__name__.replace("_", " ")
            if check is files and delete_orphans:
                for orphan in orphan_files():
                    default_storage.delete(orphan)
            problems = list(islice(check(), MOST_SHOWN))
            for line in problems or ["ok"]:
                self.stdout.write(f"{name:11}{line}")
            if problems:
                failed.append(name)
                if check in FOUNDATIONS:
                    break
        if failed:
            raise CommandError(f"Needs attention: {', '.join(failed)}.")

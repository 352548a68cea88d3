from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from handweb.operations.base import SiteCommand, ask_passphrase
from handweb.operations.restore import restore


class Command(SiteCommand):
    help = "Bring a backup back, into SQLite or PostgreSQL, whichever this site uses."
    needs_site_stopped = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--replace", action="store_true", help="delete the present site's data")

    def handle(self, file: Path, replace: bool, **_: Any) -> None:
        repeated = restore(file, ask_passphrase, replace, self.stdout.write)
        self.stdout.write(f"Restored. Erasures repeated: {repeated}.")

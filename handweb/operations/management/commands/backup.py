from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from handweb.operations.backup import write_backup
from handweb.operations.base import SiteCommand, ask_passphrase, is_migrated
from handweb.vault.keys import key_file
from handweb.vault.secret import open_vault


class Command(SiteCommand):
    help = "Write the whole site to one encrypted file. The site may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument(
            "--without-key",
            action="store_true",
            help="leave the site's key out, instead of locking it with a passphrase",
        )

    def handle(self, file: Path, without_key: bool, **_: Any) -> None:
        if not is_migrated():
            raise CommandError("There is no site of this version here. Check HANDWEB_DATA.")
        open_vault()
        write_backup(file, None if without_key else ask_passphrase(twice=True), self.stdout.write)
        needs = f"a copy of {key_file()}" if without_key else "its passphrase"
        self.stdout.write(f"Wrote {file}. Restoring it on another machine needs {needs}.")

"""What the site's commands share."""

import fcntl
import os
from getpass import getpass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from handweb.errors import Refused
from handweb.vault.keys import KeyProblem
from handweb.vault.secret import open_vault


class SiteCommand(BaseCommand):
    """Prints what a person can mend as a message, not as a traceback."""

    requires_system_checks: list[str] = []  # They import every page, which workers never need.
    needs_site_stopped = False

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            with (settings.DATA / "in-use.lock").open("a") as lock:
                self._take(lock.fileno())
                return super().execute(*args, **options)
        except (KeyProblem, Refused, OSError) as error:
            raise CommandError(str(error)) from None
        except DatabaseError as error:
            raise CommandError(f"The database can't be used: {error}") from None

    def _take(self, lock: int) -> None:
        mode = fcntl.LOCK_EX if self.needs_site_stopped else fcntl.LOCK_SH
        try:
            fcntl.flock(lock, mode | fcntl.LOCK_NB)
        except BlockingIOError:
            if self.needs_site_stopped:
                raise CommandError("The site is running. Stop it first.") from None
            raise CommandError("A restore or a key rotation is running. Wait for it.") from None


def restore_journal() -> Path:
    """The file that exists from the start of a restore to its end."""
    return settings.DATA / "restore-under-way.json"


def is_migrated() -> bool:
    executor = MigrationExecutor(connection)
    return not executor.migration_plan(executor.loader.graph.leaf_nodes())


def migrate() -> None:
    if not is_migrated():
        call_command("migrate", verbosity=0, skip_checks=True)


def prepare_site() -> None:
    """Create or upgrade the database, and check the key."""
    if restore_journal().exists():
        raise Refused("half_restored", "A restore was interrupted. Run handweb restore again.")
    migrate()
    open_vault()


def ask_passphrase(*, twice: bool = False) -> str:
    """From the environment or the terminal: an argument would show in the list of processes."""
    if passphrase := os.environ.get("HANDWEB_PASSPHRASE"):
        return passphrase
    if not os.isatty(0):
        raise CommandError("There is no terminal to ask on. Set HANDWEB_PASSPHRASE.")
    passphrase = getpass("Passphrase: ")
    if twice and passphrase != getpass("The same again: "):
        raise CommandError("The two passphrases differ.")
    return passphrase

"""What the site's commands share."""

from typing import Any

from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from handweb.errors import Refused
from handweb.vault.keys import KeyProblem
from handweb.vault.secret import open_vault


class SiteCommand(BaseCommand):
    """Prints a refusal or a problem with the key as a message, not as a traceback."""

    requires_system_checks: list[str] = []  # They import every page, which workers never need.

    def execute(self, *args: Any, **options: Any) -> Any:
        try:
            return super().execute(*args, **options)
        except (KeyProblem, Refused) as error:
            raise CommandError(str(error)) from None


def prepare_site() -> None:
    """Create or upgrade the database, and check the key."""
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        call_command("migrate", verbosity=0, skip_checks=True)
    open_vault()

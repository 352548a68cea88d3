from argparse import ArgumentParser
from typing import Any

from handweb.accounts.keys import create_key
from handweb.accounts.roles import Role
from handweb.audit.log import COMMAND
from handweb.operations.base import SiteCommand, prepare_site


class Command(SiteCommand):
    help = "Print a new API key. It is stored hashed, and can't be shown again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="what the key is for")
        parser.add_argument("--role", required=True, choices=Role.values)
        parser.add_argument("--calls-per-minute", type=int, metavar="N")

    def handle(self, name: str, role: str, calls_per_minute: int | None, **_: Any) -> None:
        prepare_site()
        self.stdout.write(create_key(name, role, COMMAND, calls_per_minute)[1])

from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from handweb.accounts.staff import reset_password, user_named
from handweb.audit.log import COMMAND
from handweb.operations.base import SiteCommand, prepare_site


class Command(SiteCommand):
    help = "End someone's password and lockout, and print a link at which they choose a new one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, username: str, **_: Any) -> None:
        prepare_site()
        self.stdout.write(settings.SITE_URL + reset_password(user_named(username), COMMAND))

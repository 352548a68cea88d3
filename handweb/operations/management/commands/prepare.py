from typing import Any

from django.conf import settings

from handweb.accounts.setup import setup_link
from handweb.gallery.tasks import rebuild_if_outdated
from handweb.jobs.models import Pulse
from handweb.operations.base import SiteCommand, prepare_site


class Command(SiteCommand):
    help = "Create or upgrade the database, check the key, and print the first-run link."

    def handle(self, **_: Any) -> None:
        prepare_site()
        Pulse.objects.all().delete()  # The last run's workers don't make this one ready.
        rebuild_if_outdated()
        self.stdout.write(f"Data: {settings.DATA}")
        self.stdout.write(f"Key:  {settings.KEYS} (no scan can be read without it)")
        if not settings.DEMO and (link := setup_link()):
            self.stdout.write(f"Create the first administrator at {link}")

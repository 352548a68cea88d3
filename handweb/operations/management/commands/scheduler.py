from typing import Any

from handweb.celery import app
from handweb.operations.base import SiteCommand


class Command(SiteCommand):
    help = "Run the scheduler, which starts the sweep, retention and other periodic work."

    def handle(self, **_: Any) -> None:
        # Imported now, since a signal to stop that came halfway through would break the import.
        app.connection().get_transport_cls()
        # Its schedule is in memory: every task is frequent and harmless to repeat.
        app.Beat(scheduler="celery.beat:Scheduler", quiet=True, redirect_stdouts=False).run()

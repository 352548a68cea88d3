from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from handweb.jobs.health import silent_queues
from handweb.jobs.models import Queue
from handweb.operations.base import SiteCommand


class Command(SiteCommand):
    help = "Exit with 1 unless a worker has lately answered on a queue. For health checks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=Queue.values)

    def handle(self, queue: str, **_: Any) -> None:
        if queue in silent_queues():
            raise CommandError(f"No worker has answered on the {queue} queue.")

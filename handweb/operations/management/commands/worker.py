import os
from argparse import ArgumentParser
from typing import Any

from django.db import connections

from handweb.celery import app
from handweb.jobs.models import Queue
from handweb.operations.base import SiteCommand
from handweb.vault.secret import open_vault

# Capture mostly waits for scanners, so threads do. Only processes can be held to a time limit.
POOLS = {
    Queue.CAPTURE: ("threads", 12),
    Queue.RECOGNITION: ("prefork", 2),
    Queue.LONG: ("prefork", 2),
}


class Command(SiteCommand):
    help = "Run the Celery worker of one queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("queue", choices=Queue.values)
        parser.add_argument("--concurrency", type=int, metavar="N", help="jobs at a time")

    def handle(self, queue: str, concurrency: int | None, **_: Any) -> None:
        open_vault()
        connections.close_all()
        if queue == Queue.LONG:
            os.nice(10)  # Someone at a scanner comes first, on the processor too.
        pool, usual = POOLS[Queue(queue)]
        app.Worker(
            hostname=f"{queue}-{os.getpid()}@{os.uname().nodename}",
            queues=[queue],
            pool_cls=pool,
            concurrency=concurrency or usual,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

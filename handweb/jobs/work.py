"""A worker's hold on one job."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection
from django.db.models import QuerySet
from django.utils import timezone

from handweb.database import exclusive, without_waiting_for_disk
from handweb.jobs.models import Job

LEASE = timedelta(seconds=20)
HEARTBEAT_SECONDS = 4
PROGRESS_SECONDS = 0.3


class Cancelled(Exception):
    """The job is no longer this worker's: it was cancelled, or given to another."""


class Work:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.target = job.target
        self.actor = job.actor
        self._reported_at = 0.0

    @classmethod
    def claim(cls, job_id: str) -> "Work | None":
        """Take a queued job. Of two workers that get the same message, one gets None."""
        queued = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).order_by()
        for job in queued:
            unclaimed, job.tries = queued.filter(tries=job.tries), job.tries + 1
            due_at = timezone.now() + LEASE
            with without_waiting_for_disk():
                if unclaimed.update(state=Job.State.RUNNING, tries=job.tries, due_at=due_at):
                    return cls(job)
        return None

    @property
    def held(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, state=Job.State.RUNNING, tries=self.job.tries)

    def progress(self, fraction: float, note: str = "") -> None:
        """Report how far the job is, or raise Cancelled. Cheap enough for an inner loop."""
        if time.monotonic() - self._reported_at >= PROGRESS_SECONDS:
            self._update(progress=fraction, note=note[:200])
            self._reported_at = time.monotonic()

    @contextmanager
    def step(self) -> Iterator[None]:
        """Write part of the result, unless the job is no longer this worker's."""
        with exclusive():
            self._update()
            yield

    @contextmanager
    def commit(self) -> Iterator[None]:
        """Write the result and finish the job: both or neither, and only once."""
        with exclusive():
            self._update(state=Job.State.DONE, progress=1, note="", finished_at=timezone.now())
            yield

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """Keep renewing the lease, however long one computation takes."""
        finished = threading.Event()

        def beat() -> None:
            while not finished.wait(HEARTBEAT_SECONDS):
                with suppress(DatabaseError):
                    self.held.update(due_at=timezone.now() + LEASE)
                connection.close()

        threading.Thread(target=beat, daemon=True).start()
        try:
            yield
        finally:
            finished.set()

    def _update(self, **fields: object) -> None:
        if not self.held.update(due_at=timezone.now() + LEASE, **fields):
            raise Cancelled

"""Starting, stopping and waiting for jobs. The row is the truth; a message only carries its id."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import partial

from django.db import connection, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from handweb.celery import app
from handweb.database import exclusive
from handweb.jobs.models import Job, Queue
from handweb.jobs.registry import HANDLERS, TIME_LIMITS

logger = logging.getLogger(__name__)

RESEND_AFTER = timedelta(seconds=10)
MAX_TRIES = 3
KEPT_FOR = timedelta(days=14)

_inline = ContextVar("inline", default=False)


def enqueue(
    kind: str, target: object = "", *, actor: str, delay: float = 0, waiting: bool = False
) -> Job:
    """Create a job, and send it once the transaction commits.

    A job with a `delay`, in seconds, is left for the sweep to send; a `waiting` one for `release`.
    """
    job = Job.objects.create(
        kind=kind,
        queue=HANDLERS[kind].queue,
        target=str(target),
        actor=actor,
        state=Job.State.WAITING if waiting else Job.State.QUEUED,
        due_at=timezone.now() + (timedelta(seconds=delay) or RESEND_AFTER),
    )
    if not (delay or waiting):
        send(job)
    return job


def enqueue_once(kind: str, *, actor: str) -> Job:
    """Enqueue a job for the whole site, unless one of its kind is already under way."""
    with exclusive():
        active = Job.objects.filter(kind=kind, state__in=Job.ACTIVE).first()
        return active or enqueue(kind, actor=actor)


def release(job: Job) -> None:
    waiting = Job.objects.filter(pk=job.pk, state=Job.State.WAITING)
    if waiting.update(state=Job.State.QUEUED, due_at=timezone.now() + RESEND_AFTER):
        send(job)


def send(job: Job) -> None:
    transaction.on_commit(partial(_publish, job))


def _publish(job: Job) -> None:
    run_job = app.tasks["handweb.run_job"]
    if _inline.get() and job.queue == Queue.RECOGNITION:
        run_job(str(job.pk))
        return
    try:
        run_job.apply_async(
            (str(job.pk),), queue=str(job.queue), time_limit=TIME_LIMITS[Queue(job.queue)]
        )
    except OperationalError:
        logger.warning("The broker can't be reached. Job %s will be sent again.", job.pk)


@contextmanager
def recognising_inline() -> Iterator[None]:
    """Run the recognition queue's jobs here and now, for a command that has no workers yet."""
    token = _inline.set(True)
    try:
        yield
    finally:
        _inline.reset(token)


def cancel(job: Job) -> None:
    """Stop a job. Its worker finds out at its next report, and can write nothing more."""
    stop(Job.objects.filter(pk=job.pk), Job.State.CANCELLED)
    job.refresh_from_db()


def stop(jobs: QuerySet[Job], state: Job.State, error: str = "") -> None:
    with exclusive():
        for job in jobs.filter(state__in=Job.ACTIVE):
            job.state, job.error, job.finished_at = state, error, timezone.now()
            job.save(update_fields=["state", "error", "finished_at"])
            if stopped := HANDLERS[job.kind].stopped:
                stopped(job)


def wait_for(job: Job, seconds: float) -> bool:
    """Wait, outside any transaction, and return whether the job has ended."""
    start = time.monotonic()
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).order_by().values("state")
    query = active.query.sql_with_params()  # Building it costs ten times as much as running it.
    with connection.cursor() as cursor:
        while True:
            cursor.execute(*query)
            if not cursor.fetchall():
                return True
            if (waited := time.monotonic() - start) > seconds:
                return False
            # Most jobs take 30 to 100 ms. On a busy site, eager polling would slow the workers.
            time.sleep(min(max(0.03 - waited, waited / 25), 0.2))


def sweep() -> None:
    """Send jobs whose message was lost, and take back those whose worker has gone silent."""
    overdue = Job.objects.filter(
        state__in=[Job.State.QUEUED, Job.State.RUNNING], due_at__lte=timezone.now()
    )
    if not overdue.exists():
        return
    with exclusive():
        stop(
            overdue.filter(state=Job.State.RUNNING, tries__gte=MAX_TRIES),
            Job.State.FAILED,
            f"Its worker stopped {MAX_TRIES} times while running it. Check the site's memory.",
        )
        for job in overdue.order_by("created_at"):
            # Waiting as long again each time keeps repeats few behind a job that takes hours.
            waited = timezone.now() - job.created_at
            due_at = timezone.now() + min(max(RESEND_AFTER, waited), timedelta(minutes=1))
            # A claim or a heartbeat since it was read leaves it no longer overdue.
            if overdue.filter(pk=job.pk).update(state=Job.State.QUEUED, due_at=due_at):
                send(job)


def prune() -> None:
    """Delete old jobs. What they did is in their own tables and in the audit log."""
    Job.objects.filter(created_at__lt=timezone.now() - KEPT_FOR).exclude(
        Q(state__in=Job.ACTIVE) | Q(finished_at__gt=timezone.now() - KEPT_FOR)
    ).delete()

import logging
from contextlib import suppress
from typing import Any

from celery import Task
from celery.signals import task_prerun, worker_ready
from django.db import OperationalError, close_old_connections
from django.utils import timezone

from handweb.celery import app
from handweb.errors import Refused
from handweb.jobs import queue
from handweb.jobs.health import PULSE_SECONDS
from handweb.jobs.models import Job, Pulse, Queue
from handweb.jobs.registry import HANDLERS, periodic
from handweb.jobs.work import Cancelled, Work

logger = logging.getLogger(__name__)


@app.task(name="handweb.run_job")
def run_job(job_id: str) -> None:
    work = Work.claim(job_id)
    if work is None:
        return
    try:
        with work.heartbeat(), suppress(Cancelled):
            HANDLERS[work.job.kind].run(work)
            if work.held.exists():
                with work.commit():
                    pass
    except Refused as refusal:
        queue.stop(work.held, Job.State.FAILED, refusal.message)
    except OperationalError:
        # The lease runs out, and the sweep tries again when the database is back.
        logger.exception("Job %s (%s) lost the database.", job_id, work.job.kind)
    except Exception as error:
        logger.exception("Job %s (%s) failed.", job_id, work.job.kind)
        cause = error.strerror if isinstance(error, OSError) else None
        message = f"{cause or 'An unexpected error stopped it'}. The site's log has the details."
        queue.stop(work.held, Job.State.FAILED, message)


@task_prerun.connect
def drop_broken_connections(task: Task, **_: Any) -> None:
    if not task.request.is_eager:
        close_old_connections()


periodic(seconds=3)(queue.sweep)
periodic(seconds=600)(queue.prune)


@app.task(name="handweb.pulse")
def pulse(queue_name: str) -> None:
    Pulse.objects.update_or_create(queue=queue_name, defaults={"at": timezone.now()})


@periodic(seconds=PULSE_SECONDS)
def ask_for_pulses() -> None:
    for name in Queue.values:
        pulse.apply_async((name,), queue=name)


@worker_ready.connect
def announce_worker(**_: Any) -> None:
    for name in app.amqp.queues.consume_from:
        pulse.apply_async((name,), queue=name)

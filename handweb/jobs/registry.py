"""How an app declares its background work."""

from collections.abc import Callable
from dataclasses import dataclass

from handweb.celery import app
from handweb.jobs.models import Job, Queue
from handweb.jobs.work import Work

Run = Callable[[Work], None]
Stopped = Callable[[Job], None]

# Seconds. A worker that hangs this long is killed, and the sweep tries its job again.
TIME_LIMITS = {Queue.CAPTURE: 600, Queue.RECOGNITION: 300, Queue.LONG: 48 * 3600}


@dataclass(frozen=True)
class Handler:
    run: Run
    queue: Queue
    stopped: Stopped | None


HANDLERS: dict[str, Handler] = {}


def handler(kind: str, queue: Queue, stopped: Stopped | None = None) -> Callable[[Run], Run]:
    """Make a function the one that runs jobs of a kind. It may be run again after a crash.

    `stopped` is called in the transaction that marks a job failed or cancelled.
    """

    def register(run: Run) -> Run:
        HANDLERS[kind] = Handler(run, queue, stopped)
        return run

    return register


def periodic(
    seconds: float, queue: Queue = Queue.CAPTURE
) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Have the scheduler call a quick function at intervals. Slow work should enqueue a job."""

    def register(function: Callable[[], None]) -> Callable[[], None]:
        name = f"{function.__module__}.{function.__name__}"
        app.task(name=name)(function)
        app.add_periodic_task(seconds, app.signature(name, queue=queue.value), name=name)
        return function

    return register

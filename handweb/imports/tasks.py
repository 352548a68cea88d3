import time
from collections.abc import Iterator
from uuid import UUID

from django.db.models import QuerySet

from handweb.imports.enrolling import enrol_person
from handweb.imports.models import File, Import, Person
from handweb.imports.registering import register
from handweb.imports.running import expire_imports
from handweb.jobs.models import Job, Queue
from handweb.jobs.queue import enqueue, stop
from handweb.jobs.registry import handler, periodic
from handweb.jobs.work import Work
from handweb.subjects.consent import current_notice
from handweb.training.deciding import current_decider

ROWS_AT_ONCE = 25
# SQLite's waiting writers only poll, so they get their turn only if this job leaves gaps.
PAUSE_SECONDS = 0.02
WORTH_A_HELPER = 20
HELPER_TURN_SECONDS = 60

periodic(seconds=600)(expire_imports)


def _helpers(target: str) -> QuerySet[Job]:
    return Job.objects.filter(kind="help_import", target=target, state__in=Job.ACTIVE)


def dismiss_helpers(job: Job) -> None:
    stop(_helpers(job.target), Job.State.CANCELLED)


@handler("run_import", Queue.LONG, stopped=dismiss_helpers)
def run_import(work: Work) -> None:
    """What is done is marked in the transaction that does it, so a second run does the rest."""
    if (batch := Import.objects.filter(pk=work.target).first()) is None:
        return
    _register_everyone(work, batch)
    total = batch.files.count()
    while people := _with_pending_files(work):
        with work.step():
            if len(people) >= WORTH_A_HELPER and not _helpers(work.target).exists():
                enqueue("help_import", work.target, actor=work.actor)
        for _ in _enrolling(work, people):
            done = total - batch.files.filter(pending=True).count()
            work.progress(done / total, f"{done:,} of {total:,} images")


@handler("help_import", Queue.LONG)
def help_import(work: Work) -> None:
    """Put a second core to work from the list's other end, in turns that let other jobs in."""
    turn_ends = time.monotonic() + HELPER_TURN_SECONDS
    for _ in _enrolling(work, _with_pending_files(work)[::-1]):
        if time.monotonic() > turn_ends:
            with work.commit():
                enqueue("help_import", work.target, actor=work.actor)
            return


def _register_everyone(work: Work, batch: Import) -> None:
    notice = current_notice()
    ids = list(batch.people.filter(pending=True).values_list("pk", flat=True))
    for done in range(0, len(ids), ROWS_AT_ONCE):
        share = 0 if batch.has_images else done / len(ids)
        work.progress(share, f"{done:,} of {len(ids):,} people")
        with work.step():
            people = Person.objects.filter(pk__in=ids[done : done + ROWS_AT_ONCE], pending=True)
            register(list(people), batch.overwrites, notice, work.actor)
        time.sleep(PAUSE_SECONDS)


def _with_pending_files(work: Work) -> list[int]:
    pending = File.objects.filter(batch=UUID(work.target), pending=True)
    return list(pending.order_by("person_id").values_list("person", flat=True).distinct())


def _enrolling(work: Work, people: list[int]) -> Iterator[None]:
    """Enrol them in turn, and yield about once a second."""
    matcher, yielded_at = current_decider().matcher, 0.0
    for person in people:
        if time.monotonic() - yielded_at > 1:
            yield
            yielded_at = time.monotonic()
        enrol_person(work, person, matcher)

from datetime import timedelta

import pytest
from django.utils import timezone

from handweb.errors import Refused
from handweb.jobs import queue
from handweb.jobs.models import Job, Queue
from handweb.jobs.registry import HANDLERS, Handler
from handweb.jobs.work import Cancelled, Work
from handweb.subjects.models import Group


@pytest.fixture
def job_that(site, monkeypatch):
    def enqueue(run, **options):
        monkeypatch.setitem(HANDLERS, "trial", Handler(run, Queue.LONG, None))
        return queue.enqueue("trial", actor="command", **options)

    return enqueue


def add_group(work):
    with work.commit():
        Group.objects.create(name=f"group {Group.objects.count()}")


def make_overdue():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_message_delivered_twice_does_its_work_once(held_jobs, job_that):
    job = job_that(add_group)
    held_jobs(job, job)
    assert Group.objects.count() == 1


def test_the_sweep_sends_a_job_when_it_is_due_and_not_before(job_that):
    job_that(add_group, delay=60)
    queue.sweep()
    assert not Group.objects.exists()
    make_overdue()
    queue.sweep()
    assert Group.objects.count() == 1


def test_a_worker_that_lost_its_lease_writes_nothing(held_jobs, job_that):
    job = job_that(add_group)
    late = Work.claim(job.pk)
    make_overdue()
    queue.sweep()
    successor = Work.claim(job.pk)
    with pytest.raises(Cancelled):
        add_group(late)
    add_group(successor)
    assert Group.objects.count() == 1


def test_a_job_that_keeps_killing_its_worker_fails_in_the_end(held_jobs, job_that):
    job = job_that(add_group)
    for _ in range(queue.MAX_TRIES):
        assert Work.claim(job.pk)
        make_overdue()
        queue.sweep()
    job.refresh_from_db()
    assert job.state == "failed"


def test_a_cancelled_job_stops_at_its_next_report(job_that):
    def run(work):
        queue.cancel(work.job)
        work.progress(0.5)
        Group.objects.create(name="too late")

    job_that(run)
    assert Job.objects.get().state == "cancelled"
    assert not Group.objects.exists()


def test_a_refusal_undoes_the_result_and_becomes_the_error(job_that):
    def run(work):
        with work.commit():
            Group.objects.create(name="half done")
            raise Refused("no", "Not today.")

    job_that(run)
    assert Job.objects.values_list("state", "error").get() == ("failed", "Not today.")
    assert not Group.objects.exists()


def test_an_exceptions_text_reaches_neither_the_job_nor_the_log(job_that, caplog):
    from handweb.logs import Formatter

    name = "Wilhelmina"

    def run(work):
        raise ValueError(name)

    job_that(run)
    logged = Formatter().format(caplog.records[-1])
    assert "ValueError" in logged
    assert name not in logged + Job.objects.get().error


def test_only_old_finished_jobs_are_pruned(held_jobs, job_that):
    finished, waiting = job_that(add_group), job_that(add_group)
    held_jobs(finished)
    long_ago = timezone.now() - 2 * queue.KEPT_FOR
    Job.objects.update(created_at=long_ago)
    queue.prune()
    assert Job.objects.count() == 2
    Job.objects.filter(pk=finished.pk).update(finished_at=long_ago)
    queue.prune()
    assert Job.objects.get() == waiting

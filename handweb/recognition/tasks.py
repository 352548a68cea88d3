from typing import Any

from django.db.models.signals import pre_delete
from django.dispatch import receiver

from handweb.capture.scans import abandon_scans_of
from handweb.gallery.measuring import measuring
from handweb.jobs.models import Job, Queue
from handweb.jobs.queue import stop
from handweb.jobs.registry import handler
from handweb.jobs.work import Work
from handweb.recognition.comparing import Comparer
from handweb.recognition.decisions import ask_for_retry, conclude
from handweb.recognition.models import Attempt
from handweb.subjects.models import Group


def give_up(job: Job) -> None:
    problem, advice = abandon_scans_of(job)
    for attempt in Attempt.objects.filter(pk=job.target):
        ask_for_retry(attempt, problem, advice)


@handler(Attempt.Kind.VERIFY.value, Queue.RECOGNITION, stopped=give_up)
@handler(Attempt.Kind.IDENTIFY.value, Queue.RECOGNITION, stopped=give_up)
def recognise(work: Work) -> None:
    # Both are gone if their subject has been erased, and then there is nothing to answer.
    unerased = Attempt.objects.filter(pk=work.target).order_by()
    if (scan := work.job.scans.first()) is None:
        return
    with measuring(scan) as under_way:
        if (attempt := unerased.select_related("subject", "group").first()) is None:
            return
        comparer, measurement = Comparer(attempt), under_way.result()
    comparison = comparer.compare(measurement.stored.template) if measurement.stored else None
    with work.commit():
        if unerased.exists():
            measurement.save()
            conclude(attempt, scan, comparison)


@receiver(pre_delete, sender=Group)
def stop_searches_of(instance: Group, **_: Any) -> None:
    """Without its group, a search that is still waiting would widen to everyone."""
    waiting = Attempt.objects.filter(group=instance, decision=Attempt.Decision.PENDING)
    jobs = Job.objects.filter(pk__in=waiting.values("job"))
    stop(jobs, Job.State.FAILED, "The group has been deleted. Choose another.")

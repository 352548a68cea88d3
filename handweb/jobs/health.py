"""Whether anyone is working on each queue."""

from datetime import timedelta

from django.utils import timezone

from handweb.jobs.models import Job, Pulse, Queue

PULSE_SECONDS = 10
SILENCE = timedelta(seconds=45)


def silent_queues() -> list[Queue]:
    """Return the queues that have neither answered the scheduler lately nor have a job running."""
    now = timezone.now()
    answered = Pulse.objects.filter(at__gt=now - SILENCE)
    working = Job.objects.filter(state=Job.State.RUNNING, due_at__gt=now)
    alive = {*answered.values_list("queue", flat=True), *working.values_list("queue", flat=True)}
    return [queue for queue in Queue if queue not in alive]

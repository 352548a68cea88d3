from django.db.models import QuerySet

from handweb.accounts.models import ApiKey, User
from handweb.accounts.roles import Action
from handweb.jobs.models import Job


def jobs_visible_to(caller: User | ApiKey) -> QuerySet[Job]:
    """The jobs that someone may follow and cancel."""
    everyone = caller.can(Action.MANAGE_SITE)
    return Job.objects.all() if everyone else Job.objects.filter(actor=caller.actor)

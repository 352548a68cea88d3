from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_filters import ChoiceFilter, FilterSet
from django_htmx.http import HttpResponseClientRefresh

from frontend.access import allow
from frontend.paging import paginate
from frontend.request import Request, next_url
from handweb.accounts.jobs import jobs_visible_to
from handweb.accounts.roles import Action
from handweb.jobs import queue
from handweb.jobs.health import silent_queues
from handweb.jobs.models import Job, Queue


class JobFilter(FilterSet):
    state = ChoiceFilter(label="State", choices=Job.State.choices, empty_label="Any")
    queue = ChoiceFilter(label="Queue", choices=Queue.choices, empty_label="Any")


@allow(Action.FOLLOW_JOBS)
def index(request: Request) -> HttpResponse:
    jobs = JobFilter(request.GET, jobs_visible_to(request.user))
    context = {"form": jobs.form, "page": paginate(request, jobs.qs), "silent": silent_queues()}
    return render(request, "jobs/index.html", context)


@allow(Action.FOLLOW_JOBS)
def progress(request: Request, pk: UUID) -> HttpResponse:
    """Anyone's job: its id comes only from a page that showed its progress already."""
    if job := Job.objects.filter(pk=pk, state__in=Job.ACTIVE).first():
        return render(request, "jobs/bar.html", {"job": job})
    return HttpResponseClientRefresh()


@allow(Action.FOLLOW_JOBS)
@require_POST
def cancel(request: Request, pk: UUID) -> HttpResponse:
    queue.cancel(get_object_or_404(jobs_visible_to(request.user), pk=pk))
    return redirect(next_url(request) or "jobs:index")

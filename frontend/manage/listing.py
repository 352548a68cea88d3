"""The list of subjects, and what can be done to many at once."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import OuterRef, Prefetch, QuerySet, Subquery
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.manage.forms import ERASE, BulkForm, ErasureForm
from frontend.paging import paginate
from frontend.refusals import filtered, require_valid
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.gallery.models import EnrolledHand
from handweb.jobs.models import Job
from handweb.operations.subject_list import SubjectFilter, export_subjects
from handweb.privacy.erasure import start_erasing
from handweb.subjects.bulk import BATCH, change_subjects, start_changing
from handweb.subjects.models import Consent, Group, Subject

NAMED_BEFORE_ERASING = 10


@allow(Action.VIEW_SUBJECTS)
def index(request: Request) -> HttpResponse:
    listed = SubjectFilter(request.GET, Subject.objects.all())
    # Only ids are sorted and skipped, and whole rows are read for one page of them.
    page = paginate(request, listed.qs.values_list("pk", flat=True) if listed.is_valid() else [])
    last_end = Consent.objects.filter(subject=OuterRef("pk")).order_by("-expires_at")
    rows = (
        Subject.objects.annotate(consent_until=Subquery(last_end.values("expires_at")[:1]))
        .prefetch_related(
            Prefetch("groups", to_attr="in_groups"),
            Prefetch("hands", EnrolledHand.objects.only("subject", "side"), to_attr="enrolled"),
        )
        .in_bulk(page.rows)
    )
    context = {
        "form": listed.form,
        "page": page,
        "subjects": [rows[pk] for pk in page if pk in rows],
        "is_empty": not page and not Subject.objects.exists(),
        "changes": BulkForm.base_fields["change"],
        "groups": Group.objects.all(),
        "now": timezone.now(),
        "changing": Job.objects.filter(kind="change_subjects", state__in=Job.ACTIVE),
    }
    return render(request, "manage/subjects.html", context)


def _listed(request: Request) -> QuerySet[Subject]:
    return filtered(SubjectFilter(request.GET, Subject.objects.all()))


@allow(Action.MANAGE_SUBJECTS)
def export(request: Request, kind: str) -> StreamingHttpResponse:
    return export_subjects(_listed(request), kind, request.user.actor)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def bulk(request: Request) -> HttpResponse:
    require_valid(form := BulkForm(request.POST))
    subjects, change = form.chosen(_listed(request)), form.cleaned_data["change"]
    if change == ERASE:
        return _erase(request, subjects)
    actor, group = request.user.actor, form.cleaned_data["group"]
    if subjects.count() > BATCH:
        start_changing(subjects, change, actor, group)
    else:
        count = change_subjects(subjects, change, actor, group)
        messages.success(request, f"Changed {count:,} subject{pluralize(count)}.")
    return redirect(reverse("manage:subjects", query=request.GET))


def _erase(request: Request, subjects: QuerySet[Subject]) -> HttpResponse:
    if not request.user.can(Action.ERASE):
        raise PermissionDenied
    count = subjects.count()
    form = ErasureForm(count, request.POST if "count" in request.POST else None)
    if form.is_valid():
        start_erasing(subjects, request.user.actor)
        return redirect("privacy:index")
    context = {"form": form, "count": count, "some": subjects[:NAMED_BEFORE_ERASING]}
    context["ticked"] = request.POST.getlist("ticked")
    return render(request, "manage/erase_many.html", context)

"""Where an administrator rules on a hand that seems to be enrolled already."""

from uuid import UUID

from django.contrib import messages
from django.db.models import Prefetch
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from biometrics.extraction import EXTRACTOR_VERSION
from frontend.access import allow
from frontend.paging import paginate
from frontend.recognition.evidence import show_evidence
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.enrolment import admission
from handweb.enrolment.models import Conflict, Enrolment
from handweb.gallery.models import StoredTemplate
from handweb.recognition.explaining import explain

OPEN_CONFLICTS = Conflict.objects.filter(dismissed=False).select_related("other")
ENROLMENTS = Enrolment.objects.select_related("subject").prefetch_related(
    Prefetch("conflicts", OPEN_CONFLICTS)
)


@allow(Action.MANAGE_SUBJECTS)
def index(request: Request) -> HttpResponse:
    held = ENROLMENTS.filter(state=Enrolment.State.HELD).order_by("created_at")
    return render(request, "enrolment/conflicts.html", {"page": paginate(request, held)})


@allow(Action.MANAGE_SUBJECTS)
def detail(request: Request, pk: UUID) -> HttpResponse:
    enrolment = get_object_or_404(ENROLMENTS, pk=pk)
    if enrolment.state != Enrolment.State.HELD:
        return redirect("enrolment:session", pk)
    scans = StoredTemplate.objects.filter(scan__take__in=enrolment.kept_takes())
    first = scans.filter(version=EXTRACTOR_VERSION).order_by("scan__take").first()
    conflicts = [
        (conflict, first and show_evidence(explain(first, conflict.other_id), request.user.actor))
        for conflict in enrolment.conflicts.all()
    ]
    context = {"enrolment": enrolment, "conflicts": conflicts}
    return render(request, "enrolment/conflict.html", context)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def resolve(request: Request, pk: UUID) -> HttpResponse:
    enrolment, actor = get_object_or_404(Enrolment, pk=pk), request.user.actor
    others = {str(each.other_id): each.other for each in OPEN_CONFLICTS.filter(enrolment=pk)}
    match request.POST.get("ruling"):
        case "accept":
            admission.accept_held(enrolment, actor)
            messages.success(request, f"The hand is being enrolled for {enrolment.subject}.")
        case "reject":
            admission.reject_held(enrolment, actor)
            messages.success(request, f"The scans of {enrolment.subject} were deleted.")
        case "merge" if other := others.get(request.POST.get("other", "")):
            spare = enrolment.subject
            admission.merge_held(enrolment, other, actor)
            advice = f"The scans are being added to {other}. If this record is a spare, erase it."
            messages.success(request, advice)
            return redirect("subjects:detail", spare.pk)
        case _:
            raise Http404
    return redirect("enrolment:conflicts")

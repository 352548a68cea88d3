"""An operator's way through an enrolment. Every state of one is drawn from its rows alone."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from frontend.access import allow
from frontend.enrolment.forms import RETAKE_REASONS, StartForm, UndoForm
from frontend.request import Request, next_url
from frontend.scans.control import PROMPT_SECONDS, capturing, origins_in, wait_briefly
from frontend.subjects.finding import SHOWN, enrolled, find_subjects
from handweb.accounts.roles import Action
from handweb.capture.models import Scan
from handweb.enrolment import sessions
from handweb.enrolment.models import Enrolment, Take
from handweb.errors import Refused
from handweb.jobs.queue import wait_for
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Subject

State, Verdict = Enrolment.State, Take.Verdict
ENROLMENTS = Enrolment.objects.select_related("subject")
STUCK_AFTER = 3
"""Unusable scans in a row, after which the operator is told what else to do."""


@allow(Action.ENROL)
def index(request: Request) -> HttpResponse:
    # Only the latest are looked through, so that the page is as quick however many are enrolled.
    latest = Subject.objects.order_by("-created_at").values("pk")[:1000]
    waiting = Subject.objects.filter(~enrolled(), pk__in=latest, status=Subject.Status.ACTIVE)
    begun = [*Enrolment.UNDER_WAY, State.HELD]
    found = find_subjects(request, waiting.exclude(enrolments__state__in=begun))
    if found.exact:
        return redirect("enrolment:start", found.exact.pk)
    kept = Count("takes", filter=Q(takes__verdict__in=Take.KEPT))
    unfinished = ENROLMENTS.filter(state=State.OPEN).annotate(kept=kept).order_by("-created_at")
    context = {
        "found": found,
        "unfinished": unfinished[:SHOWN],
        "held": Enrolment.objects.filter(state=State.HELD).count(),
    }
    return render(request, "enrolment/index.html", context)


@allow(Action.ENROL)
def start(request: Request, pk: UUID) -> HttpResponse:
    subject = get_object_or_404(Subject, pk=pk)
    if unfinished := sessions.under_way(subject):
        return redirect("enrolment:session", unfinished.pk)
    try:
        require_recognisable(subject)
    except Refused as refusal:
        if refusal.code == "no_consent":
            return redirect(reverse("subjects:consent", args=[pk], query={"next": request.path}))
        messages.error(request, refusal.message)
        return redirect("subjects:detail", pk)
    form = StartForm(request.POST or None, subject, request.user.can(Action.MANAGE_SUBJECTS))
    if form.is_valid():
        enrolment = sessions.open_session(subject, request.user.actor, **form.cleaned_data)
        return redirect("enrolment:session", enrolment.pk)
    held = subject.enrolments.filter(state=State.HELD).exists()
    return render(request, "enrolment/start.html", {"subject": subject, "form": form, "held": held})


@allow(Action.ENROL)
def session(request: Request, pk: UUID) -> HttpResponse:
    enrolment = get_object_or_404(ENROLMENTS, pk=pk)
    template = "session" if enrolment.state == State.OPEN else "outcome"
    return render(request, f"enrolment/{template}.html", _standing(request, enrolment))


@allow(Action.ENROL)
def takes(request: Request, pk: UUID) -> HttpResponse:
    """The part of an open enrolment's page that changes."""
    if enrolment := ENROLMENTS.filter(pk=pk, state=State.OPEN).first():
        return render(request, "enrolment/takes.html", _standing(request, enrolment))
    return HttpResponseClientRefresh()


@allow(Action.ENROL)
@require_POST
@capturing
def scan(request: Request, pk: UUID) -> HttpResponse:
    if enrolment := ENROLMENTS.filter(pk=pk).first():
        origins = origins_in(request, enrolment.subject, enrolment.side)
        added = [sessions.add_scan(enrolment, origin, request.user.actor) for origin in origins]
        wait_briefly(added[-1].scan)
    return takes(request, pk)


@allow(Action.ENROL)
@require_POST
def undo(request: Request, pk: UUID) -> HttpResponse:
    if not (form := UndoForm(request.POST)).is_valid():
        raise Http404
    take = get_object_or_404(Take, enrolment=pk, pk=form.cleaned_data["take"])
    sessions.undo(take, request.user.actor, form.cleaned_data["reason"])
    return takes(request, pk)


@allow(Action.ENROL)
@require_POST
def finish(request: Request, pk: UUID) -> HttpResponse:
    sessions.finish(enrolment := get_object_or_404(ENROLMENTS, pk=pk), request.user.actor)
    if enrolment.job:
        wait_for(enrolment.job, 2 * PROMPT_SECONDS)
    return redirect(reverse("enrolment:session", args=[pk], query=request.GET))


@allow(Action.ENROL)
@require_POST
def abandon(request: Request, pk: UUID) -> HttpResponse:
    sessions.abandon(get_object_or_404(ENROLMENTS, pk=pk), request.user.actor)
    messages.info(request, "The enrolment was abandoned, and its scans were deleted.")
    return redirect(next_url(request) or "enrolment:index")


def _standing(request: Request, enrolment: Enrolment) -> dict[str, Any]:
    every = list(enrolment.takes.select_related("scan"))
    kept = [take for take in every if take.verdict in Take.KEPT]
    pending = [take for take in every if take.verdict == Verdict.PENDING]
    return {
        "enrolment": enrolment,
        "subject": enrolment.subject,
        "side": enrolment.side,
        "kept": kept,
        "pending": pending,
        "latest": every[-1] if every else None,
        "doubtful": any(take.problem for take in kept),
        "stuck": sum(map(_was_unusable, every[-STUCK_AFTER:])) == STUCK_AFTER,
        "set_aside": [take for take in reversed(every) if take not in kept + pending],
        "vacant": range(len(kept) + len(pending) + 1, enrolment.wanted + 1),
        "may_finish": len(kept) >= enrolment.fewest and not pending,
        "reasons": RETAKE_REASONS,
        "next": next_url(request),
    }


def _was_unusable(take: Take) -> bool:
    """A scanner's fault leaves no picture, and says nothing of the hand."""
    return take.scan is not None and take.scan.state == Scan.State.REFUSED and take.scan.has_image

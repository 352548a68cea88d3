"""Verifying and identifying the person at the desk."""

from http import HTTPStatus
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from frontend.access import allow
from frontend.recognition.forms import GroupForm
from frontend.recognition.reasons import explain_rejection
from frontend.request import Request
from frontend.scans.control import capturing, origins_in, wait_briefly
from frontend.subjects.finding import enrolled, find_subjects
from handweb.accounts.roles import Action
from handweb.errors import Refused
from handweb.gallery.models import EnrolledHand
from handweb.recognition.attempts import (
    require_verifiable,
    start_identification,
    start_verification,
)
from handweb.recognition.explaining import explain_attempt
from handweb.recognition.lockouts import active_lockout
from handweb.recognition.models import Attempt, Lockout
from handweb.subjects.models import Group, Subject


@allow(Action.RECOGNISE)
def choose(request: Request) -> HttpResponse:
    found = find_subjects(request, Subject.objects.filter(enrolled()).order_by("-last_used_at"))
    if found.exact:
        return redirect("recognition:verify_subject", found.exact.pk)
    return render(request, "recognition/choose.html", {"found": found})


@allow(Action.RECOGNISE)
def verify(request: Request, pk: UUID) -> HttpResponse:
    subject, obstacle = get_object_or_404(Subject, pk=pk), None
    try:
        require_verifiable(subject)
    except Refused as refusal:
        obstacle = refusal
    context = {
        "subject": subject,
        "obstacle": obstacle,
        "sides": list(subject.hands.values_list("side", flat=True)),
        "lockout": active_lockout(pk),
    }
    return render(request, "recognition/verify.html", context)


@allow(Action.RECOGNISE)
@require_POST
@capturing
def scan_to_verify(request: Request, pk: UUID) -> HttpResponse:
    if (subject := Subject.objects.filter(pk=pk).first()) is None:
        return HttpResponseClientRefresh()
    origins, actor = origins_in(request, subject), request.user.actor
    return _answer(request, [start_verification(subject, origin, actor) for origin in origins])


@allow(Action.RECOGNISE)
def identify(request: Request) -> HttpResponse:
    context = {
        "form": Group.objects.exists() and GroupForm(),
        "anyone_enrolled": EnrolledHand.objects.exists(),
    }
    return render(request, "recognition/identify.html", context)


@allow(Action.RECOGNISE)
@require_POST
@capturing
def scan_to_identify(request: Request) -> HttpResponse:
    if not (form := GroupForm(request.POST)).is_valid():
        raise Refused("invalid", "That group is gone. Reload the page.", HTTPStatus.BAD_REQUEST)
    origins, actor, group = origins_in(request), request.user.actor, form.cleaned_data["group"]
    return _answer(request, [start_identification(origin, actor, group) for origin in origins])


@allow(Action.SEE_SCORES)
def verdict(request: Request, pk: UUID) -> HttpResponse:
    return _verdicts(request, [pk])


def _answer(request: Request, started: list[Attempt]) -> HttpResponse:
    wait_briefly(started[-1].scan)
    return _verdicts(request, [attempt.pk for attempt in started])


def _verdicts(request: Request, ids: list[UUID]) -> HttpResponse:
    attempts = Attempt.objects.filter(pk__in=ids).select_related("subject", "scan", "group")
    verdicts = []
    for attempt in attempts.order_by("created_at"):
        failed = attempt.decision == Attempt.Decision.NO_MATCH
        evidence = explain_attempt(attempt) if failed else None
        verdicts.append((attempt, explain_rejection(attempt, evidence)))
    lockout = _lockout_behind(verdicts[-1][0]) if verdicts else None
    return render(request, "recognition/verdicts.html", {"verdicts": verdicts, "lockout": lockout})


def _lockout_behind(attempt: Attempt) -> Lockout | None:
    """The one that it began or met. An identification that met one names nobody: its scan does."""
    owner = attempt.subject_id
    if attempt.problem == "locked_out" and attempt.scan:
        owner = attempt.scan.subject_id
    return active_lockout(owner) if owner else None

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.refusals import refusal_shown_on
from frontend.request import Request, next_url
from frontend.subjects.forms import ConsentForm, WalkInForm
from frontend.subjects.plot import plot_scores
from handweb.accounts.roles import Action
from handweb.database import exclusive
from handweb.enrolment.models import Enrolment
from handweb.enrolment.sessions import under_way
from handweb.gallery.models import Sample
from handweb.policy.models import Policy
from handweb.recognition.explaining import others_scores
from handweb.recognition.lockouts import active_lockout, clear_lockout
from handweb.recognition.models import Attempt
from handweb.subjects.consent import current_notice, record_consent
from handweb.subjects.models import Subject
from handweb.subjects.register import register_subject
from handweb.training.deciding import current_decider

SCORES_PLOTTED = 200
ROWS_SHOWN = 8


@allow(Action.VIEW_SUBJECTS)
def detail(request: Request, pk: UUID) -> HttpResponse:
    subject = get_object_or_404(Subject, pk=pk)
    samples = Sample.objects.filter(hand__subject=subject).select_related("hand", "scan")
    context = {
        "subject": subject,
        "consent": subject.consent,
        "lockout": active_lockout(subject.pk),
        "under_way": under_way(subject),
        "held": subject.enrolments.filter(state=Enrolment.State.HELD).first(),
        "samples": list(samples.order_by("hand", "visit", "pk")),
        "attempts": subject.attempts.select_related("station")[:ROWS_SHOWN],
        "enrolments": subject.enrolments.all()[:ROWS_SHOWN],
    }
    return render(request, "subjects/detail.html", context)


@allow(Action.SEE_SCORES)
def scores(request: Request, pk: UUID) -> HttpResponse:
    """The plot, which follows its page because other people's hands are compared for it."""
    subject, policy = get_object_or_404(Subject, pk=pk), Policy.current()
    threshold, others = subject.threshold or policy.threshold, others_scores(subject)
    # By exclusion, so that SQLite reads the subject's index and not the far longer one of kinds.
    own = subject.attempts.exclude(kind=Attempt.Kind.IDENTIFY).exclude(score=None)[:SCORES_PLOTTED]
    measured_up_to = current_decider(policy).matcher.measured_up_to
    context = {
        "plot": plot_scores(list(own), others, threshold, measured_up_to),
        "threshold": threshold,
        "others": others,
        "closest_other": max(others, default=None),
    }
    return render(request, "subjects/plot.html", context)


@allow(Action.ENROL)
def new(request: Request) -> HttpResponse:
    """Register a walk-in, with their consent unless it is to come later."""
    form = WalkInForm(request.POST or None, initial={"code": request.GET.get("code")})
    consenting = "later" not in request.POST
    consent_form = ConsentForm((consenting and request.POST) or None)
    if form.is_valid() and (not consenting or consent_form.is_valid()):
        with refusal_shown_on(form):
            with exclusive():
                subject = register_subject(request.user.actor, **form.cleaned_data)
                if consenting:
                    _record(request, subject, consent_form)
            return redirect("enrolment:start" if consenting else "subjects:detail", subject.pk)
    return render(request, "subjects/new.html", {"form": form, **_consent_context(consent_form)})


@allow(Action.ENROL)
def consent(request: Request, pk: UUID) -> HttpResponse:
    subject, form = get_object_or_404(Subject, pk=pk), ConsentForm(request.POST or None)
    if form.is_valid():
        _record(request, subject, form)
        messages.success(request, "Consent is recorded.")
        return redirect(url) if (url := next_url(request)) else redirect("subjects:detail", pk)
    form.fields["agreed"].widget.attrs["autofocus"] = True
    return render(request, "subjects/consent.html", {"subject": subject, **_consent_context(form)})


@allow(Action.CLEAR_LOCKOUTS)
@require_POST
def unlock(request: Request, pk: UUID) -> HttpResponse:
    clear_lockout(get_object_or_404(Subject, pk=pk), request.user.actor)
    messages.success(request, "The lockout is cleared.")
    return redirect(url) if (url := next_url(request)) else redirect("subjects:detail", pk)


def _consent_context(form: ConsentForm) -> dict[str, Any]:
    return {"consent_form": form, "notice": current_notice()}


def _record(request: Request, subject: Subject, form: ConsentForm) -> None:
    given = form.cleaned_data
    signed_by = given["signed_by"] or (subject.name or subject.code)[:200]
    record_consent(subject, signed_by, request.user.actor, allows_export=given["allows_export"])

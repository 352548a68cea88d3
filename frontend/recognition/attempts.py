"""The record of attempts, and why each went as it did."""

from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from frontend.access import allow
from frontend.paging import paginate
from frontend.recognition.evidence import place_on_scale, show_evidence
from frontend.recognition.forms import AttemptFilter
from frontend.recognition.reasons import explain_rejection
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.recognition.explaining import explain_attempt
from handweb.recognition.models import Attempt
from handweb.training.deciding import current_decider


@allow(Action.SEE_SCORES)
def index(request: Request) -> HttpResponse:
    form = AttemptFilter(request.GET)
    page = paginate(request, form.narrow(Attempt.objects.select_related("subject", "station")))
    return render(request, "recognition/attempts.html", {"form": form, "page": page})


@allow(Action.SEE_SCORES)
def detail(request: Request, pk: UUID) -> HttpResponse:
    attempts = Attempt.objects.select_related("subject", "scan", "station", "group", "job")
    attempt = get_object_or_404(attempts, pk=pk)
    evidence = explain_attempt(attempt)
    context = {
        "attempt": attempt,
        "reason": explain_rejection(attempt, evidence),
        "scale": place_on_scale(attempt, current_decider().matcher.measured_up_to),
        "shown": show_evidence(evidence, request.user.actor),
        "candidates": attempt.candidates.select_related("subject"),
    }
    return render(request, "recognition/attempt.html", context)

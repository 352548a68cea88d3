"""Listing, starting and downloading evaluations."""

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from biometrics.evaluation.protocols import PROTOCOLS
from biometrics.evaluation.settings import presets
from biometrics.evaluation.wording import duration
from frontend.access import allow
from frontend.evaluations.forms import EvaluationForm
from frontend.paging import paginate
from frontend.refusals import refusal_shown_on, require_valid
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.errors import Refused
from handweb.evaluations import reports, runs
from handweb.evaluations.models import Evaluation


@allow(Action.EVALUATE)
def index(request: Request) -> HttpResponse:
    page = paginate(request, Evaluation.objects.all())
    return render(request, "evaluations/index.html", {"page": page})


@allow(Action.EVALUATE)
def new(request: Request) -> HttpResponse:
    form = EvaluationForm(request.POST or None, initial=request.GET.dict())
    if form.is_valid():
        with refusal_shown_on(form):
            evaluation = runs.start(form.proposal(), request.user.actor)
            return redirect("evaluations:detail", evaluation.pk)
    return render(request, "evaluations/new.html", {"form": form})


@allow(Action.EVALUATE)
@require_POST
def preview(request: Request) -> HttpResponse:
    return render(request, "evaluations/preview.html", _preview(EvaluationForm(request.POST)))


def _preview(form: EvaluationForm) -> dict[str, object]:
    try:
        require_valid(form)
        proposal = form.proposal()
    except Refused as refusal:
        return {"problem": refusal.message}
    settings = proposal.evaluation.settings
    described = presets().get(settings["preset"]) or PROTOCOLS[settings["protocol"]]
    return {
        "proposal": proposal,
        "description": described.description.format(n=settings["train"]),
        "duration": duration(proposal.evaluation.estimated_seconds),
    }


@allow(Action.EVALUATE)
@require_POST
def rerun(request: Request, pk: int) -> HttpResponse:
    again = runs.rerun(get_object_or_404(Evaluation, pk=pk), request.user.actor)
    return redirect("evaluations:detail", again.pk)


@allow(Action.EVALUATE)
@require_POST
def resume(request: Request, pk: int) -> HttpResponse:
    runs.resume(get_object_or_404(Evaluation, pk=pk), request.user.actor)
    return redirect("evaluations:detail", pk)


@allow(Action.MANAGE_SITE)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    runs.delete_evaluation(get_object_or_404(Evaluation, pk=pk), request.user.actor)
    messages.success(request, f"Evaluation {pk} was deleted.")
    return redirect("evaluations:index")


@allow(Action.EVALUATE)
def export(request: Request, pk: str, kind: str) -> StreamingHttpResponse:
    return reports.download(get_object_or_404(Evaluation, pk=pk), kind, request.user.actor)

from itertools import permutations
from typing import Any

from django.contrib import messages
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_GET, require_POST

from biometrics.evaluation import wording
from biometrics.evaluation.settings import method_titles
from biometrics.matching import false_match_rate
from frontend.access import allow
from frontend.paging import paginate
from frontend.refusals import require_valid
from frontend.request import Request
from frontend.training.charts import loss_chart
from frontend.training.forms import CompareForm, MethodForm, RetrainForm
from handweb.accounts.roles import Action
from handweb.accounts.staff import actor_names
from handweb.errors import Refused
from handweb.policy.models import Policy
from handweb.recognition.models import Attempt
from handweb.recognition.opinions import opinions_on
from handweb.training import comparing, retraining, selection, versions
from handweb.training.deciding import current_decider, shortfall
from handweb.training.models import SHIPPED, Activation, Comparison, ModelVersion

RECENT = 8


@allow(Action.VIEW_MODELS)
@require_GET
def index(request: Request) -> HttpResponse:
    live, activated, method = versions.live_version(), versions.activated_version(), _method()
    newest = ModelVersion.objects.usable().exclude(pk=live.pk if live else 0).only("pk").first()
    rows = ModelVersion.objects.defer("refit", "results")
    activations, names = Activation.objects.select_related("version")[:RECENT], actor_names()
    context = {
        "page": paginate(request, rows, 20),
        "live": live,
        "newest": newest,
        "rollback_question": activated
        and f"{versions.rollback_target(activated) or SHIPPED} will be live again.",
        "method_title": method_titles()[current_decider().method],
        "shortfall": shortfall(),
        "training": retraining.in_training(),
        "most_hands": selection.MOST_HANDS,
        "activations": [(each, names.get(each.actor, each.actor)) for each in activations],
        "retrain_form": RetrainForm(),
        "method_form": MethodForm(initial={"method": method}),
        "compare_form": CompareForm(initial={"first": live, "second": newest}),
    }
    return render(request, "training/index.html", context)


@allow(Action.VIEW_MODELS)
@require_GET
def version(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(ModelVersion.objects.select_related("job").defer("refit"), pk=pk)
    comparisons = Comparison.objects.filter(Q(first=shown) | Q(second=shown), finished=True)
    context = {
        "version": shown,
        "started_by": actor_names().get(shown.actor, shown.actor),
        "live": versions.live_version(),
        "chart": loss_chart(shown.results, shown.epochs),
        "comparisons": comparisons.select_related("first", "second")[:RECENT],
        "members": shown.members.select_related("subject").order_by("subject__code"),
    }
    return render(request, "training/version.html", context)


@allow(Action.VIEW_MODELS)
@require_GET
def comparison(request: Request, pk: int) -> HttpResponse:
    shown = get_object_or_404(Comparison.objects.select_related("first", "second", "job"), pk=pk)
    both = shown.first, shown.second
    rows = [_row(figure) for figure in shown.figures]
    context: dict[str, Any] = {
        "comparison": shown,
        "both": both,
        "live": versions.live_version(),
        "rows": rows,
        "differences": sum(cell["fewer"] for row in rows for cell in row["cells"]),
        "broken_promises": sum(cell["over"] for row in rows for cell in row["cells"]),
        "trials": _trials(both),
        "method": _method(),
    }
    try:
        challenger = versions.require_usable(versions.challenger(shown))
        context["challenger"] = challenger or SHIPPED
        context["loses_classifier"] = _method() not in versions.available_methods(challenger)
    except Refused as refusal:
        context["obstacle"] = refusal.message
    return render(request, "training/comparison.html", context)


@allow(Action.MANAGE_SITE)
@require_POST
def retrain(request: Request) -> HttpResponse:
    form = RetrainForm(request.POST)
    require_valid(form)
    started = retraining.retrain(request.user.actor, **form.settings())
    return redirect("training:version", started.pk)


@allow(Action.VIEW_MODELS)
@require_POST
def compare(request: Request) -> HttpResponse:
    chosen = require_valid(CompareForm(request.POST))
    started = comparing.compare(chosen["first"], chosen["second"], request.user.actor)
    return redirect("training:comparison", started.pk)


@allow(Action.MANAGE_SITE)
@require_POST
def activate(request: Request, pk: int) -> HttpResponse:
    seen = get_object_or_404(Comparison, pk=pk)
    wanted = require_valid(CompareForm(request.POST))["second"]
    versions.activate(wanted, seen, request.user.actor)
    messages.success(request, f"{wanted or SHIPPED} is live.")
    return redirect("training:index")


@allow(Action.MANAGE_SITE)
@require_POST
def roll_back(request: Request) -> HttpResponse:
    restored = versions.roll_back(request.user.actor).version
    messages.success(request, f"{restored or SHIPPED} is live again.")
    return redirect("training:index")


@allow(Action.MANAGE_SITE)
@require_POST
def choose_method(request: Request) -> HttpResponse:
    method = require_valid(MethodForm(request.POST, initial={"method": _method()}))["method"]
    versions.choose_method(method, request.user.actor)
    messages.success(request, f"Now deciding: {method_titles()[method]}.")
    return redirect("training:index")


@allow(Action.SEE_SCORES)
@require_GET
def opinions(request: Request, pk: str) -> HttpResponse:
    attempt = get_object_or_404(Attempt, pk=pk)
    context = {"attempt": attempt, "asked": opinions_on(attempt)}
    return render(request, "training/opinions.html", context)


def _method() -> str:
    return Policy.current().method


def _row(figure: comparing.Figure) -> dict[str, Any]:
    promise = false_match_rate(figure["threshold"]) if figure["error"] == "false_match" else None
    cells = [
        {
            "headline": wording.headline(rate),
            "counts": wording.counted(*rate["counts"]),
            "interval": wording.interval(rate),
            "over": promise is not None and rate["low"] > promise,
            "fewer": rate["high"] < other["low"],
        }
        for rate, other in permutations([figure["first"], figure["second"]])
    ]
    return {**figure, "promise": promise and wording.percent(promise), "cells": cells}


def _trials(both: tuple[ModelVersion | None, ...]) -> list[tuple[str, list[dict | None]]]:
    """Each classifier's title, and its result in either version."""
    results = [{each["title"]: each for each in side.results} if side else {} for side in both]
    return [(title, [side.get(title) for side in results]) for title in results[0] | results[1]]

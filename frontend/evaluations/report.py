"""The tabs of one evaluation's report."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, render

from biometrics.documents.axes import RIGHT
from biometrics.evaluation import layout, plots
from biometrics.evaluation.schema import MethodFigures, Report
from biometrics.evaluation.summary import SYNTHETIC
from biometrics.evaluation.wording import counted, duration, headline, interval
from frontend.access import allow
from frontend.paging import paginate
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.evaluations.models import Evaluation
from handweb.evaluations.reports import read_report, view_names

HANDS_A_PAGE = 20

Tab = tuple[str, dict[str, Any]]
"""A template, and its context."""


@allow(Action.EVALUATE)
def detail(request: Request, pk: int, tab: str = "summary") -> HttpResponse:
    evaluation = get_object_or_404(Evaluation, pk=pk)
    if not evaluation.is_finished:
        context = {"evaluation": evaluation, "duration": duration(evaluation.estimated_seconds)}
        return render(request, "evaluations/unfinished.html", context)
    if tab not in _tabs(evaluation):
        raise Http404
    report = read_report(evaluation)
    template, context = TABS[tab][1](request, report)
    return _show(request, evaluation, tab, template, context | {"report": report})


@allow(Action.MANAGE_SITE)
def names(request: Request, pk: int) -> HttpResponse:
    evaluation = get_object_or_404(Evaluation, pk=pk)
    page = paginate(request, view_names(evaluation, request.user.actor))
    return _show(request, evaluation, "names", "names", {"page": page})


def _show(
    request: Request, evaluation: Evaluation, tab: str, template: str, context: dict[str, Any]
) -> HttpResponse:
    tabs = _tabs(evaluation)
    if request.user.can(Action.MANAGE_SITE):
        tabs["names"] = "Pseudonyms"
    context |= {"evaluation": evaluation, "tab": tab, "tabs": tabs}
    return render(request, f"evaluations/{template}.html", context)


def _tabs(evaluation: Evaluation) -> dict[str, str]:
    has_study = evaluation.settings["preset"]
    return {name: title for name, (title, _) in TABS.items() if name != "study" or has_study}


def _summary(request: Request, report: Report) -> Tab:
    first = report["methods"][0]
    rates = {
        "Wrong person accepted": first["fmr"],
        "Right person rejected": first["fnmr"],
        "Found first in a search": first["rank_1"],
        "Images refused": report["data"]["failure_to_acquire"],
    }
    return "summary", {
        "warning": SYNTHETIC if report["synthetic"] else "",
        "headlines": [
            (label, headline(rate), f"{counted(*rate['counts'])} · {interval(rate)}")
            for label, rate in rates.items()
            if rate
        ],
        "blocks": layout.results(report).blocks,
    }


def _curves(request: Request, report: Report) -> Tab:
    ticked = request.GET.getlist("method")
    chosen = [method for method in report["methods"] if method["name"] in ticked]
    shown = chosen or report["methods"]
    return "curves", {"ticked": [m["name"] for m in shown], "charts": layout.curves(shown).blocks}


def _scores(request: Request, report: Report) -> Tab:
    method = _method(request, report)
    return "scores", {"method": method, "histogram": plots.histogram(method), "margin": RIGHT}


def _people(request: Request, report: Report) -> Tab:
    method = _method(request, report)
    page = paginate(request, method["subjects"], HANDS_A_PAGE)
    hands = layout.subjects([{**method, "subjects": page.rows}])
    return "people", {
        "method": method,
        "groups": layout.groups([method]),
        "ranges": plots.subjects(method, page.rows, "Each hand's scores, weakest first"),
        "hands": replace(hands, title="Their errors"),
        "page": page,
    }


def _method(request: Request, report: Report) -> MethodFigures:
    asked = (m for m in report["methods"] if m["name"] == request.GET.get("method"))
    return next(asked, report["methods"][0])


TABS: dict[str, tuple[str, Callable[[Request, Report], Tab]]] = {
    "summary": ("Summary", _summary),
    "study": ("Study", lambda _, report: ("report", {"blocks": layout.study(report)[0].blocks})),
    "curves": ("Curves", _curves),
    "scores": ("Threshold", _scores),
    "people": ("For whom", _people),
    "data": ("Data", lambda _, report: ("report", {"blocks": layout.data(report).blocks})),
    "method": (
        "Method",
        lambda _, report: ("report", {"blocks": layout.provenance(report).blocks}),
    ),
}

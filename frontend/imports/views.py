from collections import Counter
from typing import Any
from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect

from biometrics.tables import write_xlsx
from frontend.access import allow
from frontend.imports.forms import ImagesForm, ImportForm, TableForm
from frontend.paging import paginate
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.downloads import attachment
from handweb.imports.models import KEPT_FOR, Import, Outcome
from handweb.imports.results import download_results, outcome_label, tally
from handweb.imports.running import discard_import, imports, start_import

HEADINGS = [
    *["Code", "First name", "Last name", "Birth year", "Sex", "External reference", "Groups"],
    *["Consent", "Signed by", "Signed on", "Allows export"],
]
TONES = {
    Outcome.REGISTERED: "good",
    Outcome.UPDATED: "good",
    Outcome.ENROLLED: "good",
    Outcome.UNCHANGED: "neutral",
    Outcome.WAITING: "warn",
    Outcome.HELD: "warn",
    Outcome.REFUSED: "bad",
}


@allow(Action.MANAGE_SUBJECTS)
def index(request: Request) -> HttpResponse:
    context = {"page": paginate(request, imports()), "days": KEPT_FOR.days}
    return render(request, "imports/index.html", context)


@allow(Action.MANAGE_SUBJECTS)
def new_table(request: Request) -> HttpResponse:
    return _upload(request, TableForm, "imports/new_table.html")


@allow(Action.MANAGE_SUBJECTS)
def new_images(request: Request) -> HttpResponse:
    return _upload(request, ImagesForm, "imports/new_images.html")


def _upload(request: Request, kind: type[ImportForm], template: str) -> HttpResponse:
    form = kind(request.POST, request.FILES) if request.method == "POST" else kind()
    if form.is_valid():
        with refusal_shown_on(form):
            preview = reverse("imports:detail", args=[form.receive(request.user.actor).pk])
            return HttpResponseClientRedirect(preview) if request.htmx else redirect(preview)
    return render(request, template, {"form": form, "most_bytes": settings.MAX_REQUEST_BYTES})


@allow(Action.MANAGE_SUBJECTS)
def blank_table(request: Request) -> StreamingHttpResponse:
    return attachment("subjects.xlsx", [write_xlsx({"Subjects": [HEADINGS]})])


@allow(Action.MANAGE_SUBJECTS)
def detail(request: Request, pk: UUID) -> HttpResponse:
    batch = get_object_or_404(imports(), pk=pk)
    counts, wanted = tally(batch), request.GET.get("outcome", "")
    shows_files = batch.has_images and request.GET.get("show") != "people"
    lines: Any = batch.files.select_related("person") if shows_files else batch.people.all()
    expected = batch.state == Import.State.PREVIEW
    if wanted in Outcome.values:
        lines = (lines if expected else lines.filter(pending=False)).filter(outcome=wanted)
    page = paginate(request, lines)
    context = {
        "batch": batch,
        "counts": counts,
        "people": batch.people.count(),
        "files": batch.files.count(),
        "waiting": counts.files[Outcome.WAITING],
        "held": counts.files[Outcome.HELD],
        "refused": counts.people[Outcome.REFUSED] + counts.files[Outcome.REFUSED],
        "shows_files": shows_files,
        "outcomes": _outcomes(counts.files if shows_files else counts.people, expected),
        "wanted": wanted,
        "page": page,
        "lines": [(line, *_badge(line.outcome, line.pending)) for line in page],
    }
    return render(request, "imports/detail.html", context)


def _outcomes(counts: Counter[str], expected: bool) -> list[tuple[str, str, int]]:
    return [(name, outcome_label(name, expected), counts[name]) for name in Outcome if counts[name]]


def _badge(outcome: str, pending: bool) -> tuple[str, str]:
    tone = TONES[Outcome(outcome)]
    return outcome_label(outcome, pending), "info" if pending and tone == "good" else tone


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def start(request: Request, pk: UUID) -> HttpResponse:
    start_import(get_object_or_404(imports(), pk=pk), request.user.actor)
    return redirect("imports:detail", pk)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def delete(request: Request, pk: UUID) -> HttpResponse:
    discard_import(get_object_or_404(imports(), pk=pk), request.user.actor)
    messages.success(request, "The upload and its results have been deleted.")
    return redirect("imports:index")


@allow(Action.MANAGE_SUBJECTS)
def results(request: Request, pk: UUID) -> StreamingHttpResponse:
    return download_results(get_object_or_404(imports(), pk=pk), request.user.actor)

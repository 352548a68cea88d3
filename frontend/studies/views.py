from collections import Counter
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.paging import paginate
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from frontend.studies.forms import MoveForm, RosterForm, StudyForm
from handweb.accounts.roles import Action
from handweb.accounts.staff import actor_names
from handweb.enrolment.models import Enrolment
from handweb.gallery.models import Sample
from handweb.jobs.queue import wait_for
from handweb.studies import planning
from handweb.studies.evidence import consenting, happenings, samples_of
from handweb.studies.export import export_study
from handweb.studies.models import Participant, Study
from handweb.studies.moving import move_scans
from handweb.studies.worklist import Standing, Status, standing_of, start_visit, worklist
from handweb.subjects.models import Subject

PARTICIPANTS = Participant.objects.select_related("study", "subject")
MOVE_SECONDS = 3
PAPER_SCANS = 10


@allow(Action.ENROL)
def index(request: Request) -> HttpResponse:
    studies = Study.objects.annotate(people=Count("participants")).order_by("closed", "-pk")
    page = paginate(request, studies)
    whose = "scan__take__enrolment__sitting__study"
    counted = Sample.objects.filter(**{f"{whose}__in": page.rows}).order_by().values_list(whose)
    scans = dict(counted.annotate(Count("pk")))
    rows = [
        (study, scans.get(study.pk, 0), study.people * study.visits * study.scans_per_visit)
        for study in page
    ]
    return render(request, "studies/index.html", {"page": page, "rows": rows})


@allow(Action.MANAGE_SUBJECTS)
def new(request: Request) -> HttpResponse:
    if (form := StudyForm(request.POST or None)).is_valid():
        study = planning.create_study(request.user.actor, **form.cleaned_data)
        return redirect("studies:roster", study.pk)
    return render(request, "studies/plan.html", {"form": form})


@allow(Action.MANAGE_SUBJECTS)
def edit(request: Request, pk: int) -> HttpResponse:
    form = StudyForm(request.POST or None, instance=get_object_or_404(Study, pk=pk))
    study = planning.current(form.instance)
    if form.is_valid():
        with refusal_shown_on(form):
            planning.update_study(study, request.user.actor, **form.cleaned_data)
            return redirect("studies:detail", pk)
    return render(request, "studies/plan.html", {"form": form, "study": study})


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    planning.delete_study(get_object_or_404(Study, pk=pk), request.user.actor)
    messages.success(request, "The study has been deleted. Its hands are still enrolled.")
    return redirect("studies:index")


@allow(Action.MANAGE_SUBJECTS)
def roster(request: Request, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    if (form := RosterForm(request.POST or None)).is_valid():
        with refusal_shown_on(form):
            added = planning.add_to_roster(study, request.user.actor, **form.cleaned_data)
            people = pluralize(added, "person,people")
            messages.success(request, f"Added {added:,} {people} to the roster.")
            return redirect("studies:detail", pk)
    return render(request, "studies/roster.html", {"study": study, "form": form})


@allow(Action.ENROL)
def detail(request: Request, pk: int) -> HttpResponse:
    study, words = get_object_or_404(Study, pk=pk), request.GET.get("q", "").strip()
    everyone = worklist(study)
    shown = _found(study, everyone, words) if words else everyone
    statuses = Counter(standing.status for standing in everyone)
    # A visit that is under way may be another desk's, or have been left for later.
    ready = (s for status in (Status.DUE, Status.UNDER_WAY) for s in shown if s.status == status)
    context = {
        "study": study,
        "words": words,
        "page": paginate(request, shown),
        "up_next": None if study.closed else next(ready, None),
        "people": len(everyone),
        "due": statuses[Status.DUE] + statuses[Status.UNDER_WAY],
        "early": statuses[Status.TOO_EARLY],
        "complete": statuses[Status.COMPLETE],
        "soonest": min(filter(None, (standing.due_at for standing in everyone)), default=None),
    }
    return render(request, "studies/worklist.html", context)


def _found(study: Study, everyone: list[Standing], words: str) -> list[Standing]:
    """A whole code finds that person alone: P1 is not P17."""
    listed = Subject.objects.filter(participations__study=study)
    exact = set(listed.with_code(words).values_list("pk", flat=True))
    ids = exact or set(listed.matching(words).values_list("pk", flat=True))
    return [standing for standing in everyone if standing.subject.pk in ids]


@allow(Action.ENROL)
@require_POST
def start(request: Request, pk: int) -> HttpResponse:
    place = get_object_or_404(PARTICIPANTS, pk=pk)
    return _to_session(start_visit(place, request.user.actor), place.study)


def _to_session(enrolment: Enrolment, study: Study) -> HttpResponse:
    back = reverse("studies:detail", args=[study.pk])
    return redirect(reverse("enrolment:session", args=[enrolment.pk], query={"next": back}))


@allow(Action.ENROL)
def participant(request: Request, pk: int) -> HttpResponse:
    place = get_object_or_404(PARTICIPANTS, pk=pk)
    return _participant_page(request, place, MoveForm(place.study))


def _participant_page(request: Request, place: Participant, form: MoveForm) -> HttpResponse:
    samples = samples_of(place.study).filter(hand__subject=place.subject_id)
    context: dict[str, Any] = {
        "study": place.study,
        "standing": standing_of(place),
        "samples": samples.select_related("scan__take").order_by("study_visit", "pk"),
        "form": form,
        "ticked": request.POST.getlist("scans"),
    }
    return render(request, "studies/participant.html", context)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def move(request: Request, pk: int) -> HttpResponse:
    place = get_object_or_404(PARTICIPANTS, pk=pk)
    if (form := MoveForm(place.study, request.POST)).is_valid():
        given = form.cleaned_data
        scans = [sample.scan_id for sample in given["scans"]]
        with refusal_shown_on(form):
            enrolment = move_scans(scans, given["owner"], given["visit"], request.user.actor)
            if enrolment.job:
                wait_for(enrolment.job, MOVE_SECONDS)
            messages.success(request, f"Moved {len(scans)} scan{pluralize(scans)}, on record.")
            return _to_session(enrolment, place.study)
    return _participant_page(request, place, form)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    place = get_object_or_404(PARTICIPANTS, pk=pk)
    planning.remove_from_roster(place, request.user.actor)
    return redirect("studies:detail", place.study_id)


@allow(Action.ENROL)
def results(request: Request, pk: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=pk)
    sharing = consenting(study, shared_only=True).values("subject")
    samples = study.samples().order_by()
    moves, names = paginate(request, study.moves()), actor_names()
    counts = {"scans": Count("pk"), "people": Count("hand", distinct=True)}
    context = {
        "study": study,
        "collected": samples.aggregate(**counts),
        "shared": samples.filter(hand__subject__in=sharing, scan__has_image=True).aggregate(
            **counts
        ),
        "fits_paper": study.visits * study.scans_per_visit >= PAPER_SCANS,
        "is_synthetic": samples.filter(scan__synthetic=True).exists(),
        "happenings": [(*each, each.reason.replace("_", " ")) for each in happenings(study)],
        "page": moves,
        "moves": [(move, names.get(move.actor, move.actor)) for move in moves],
    }
    return render(request, "studies/results.html", context)


@allow(Action.MANAGE_SUBJECTS)
def export(request: Request, pk: int) -> StreamingHttpResponse:
    return export_study(get_object_or_404(Study, pk=pk), request.user.actor)

from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from frontend.access import allow
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from frontend.stations.forms import StationForm
from handweb.accounts.roles import Action
from handweb.capture import scans, station_checks, station_setup
from handweb.capture.models import FoundScanner, Station
from handweb.capture.viewing import view_image
from handweb.jobs.models import Job


@allow(Action.ENROL)
def index(request: Request) -> HttpResponse:
    stations = list(Station.objects.all())
    local = {station.device: station for station in stations if not station.is_remote}
    searched = request.session.get("scanner_search")
    search = Job.objects.filter(pk=searched).first() if searched else None
    found = [(scanner, local.get(scanner.device)) for scanner in FoundScanner.objects.all()]
    context = {"stations": stations, "search": search, "found": found}
    return render(request, "stations/index.html", context)


@allow(Action.MANAGE_SITE)
@require_POST
def search(request: Request) -> HttpResponse:
    request.session["scanner_search"] = str(station_setup.start_search(request.user.actor).pk)
    return redirect("stations:index")


@allow(Action.MANAGE_SITE)
def new(request: Request, kind: str) -> HttpResponse:
    form = StationForm(
        request.POST or None, instance=Station(kind=kind), initial=request.GET.dict()
    )
    if form.is_valid():
        with refusal_shown_on(form):
            station = station_setup.add_station(request.user.actor, kind=kind, **form.cleaned_data)
            messages.success(request, f"{station} was added.")
            return redirect("stations:detail", station.pk)
    return render(request, "stations/form.html", {"form": form})


@allow(Action.MANAGE_SITE)
def edit(request: Request, pk: int) -> HttpResponse:
    station = get_object_or_404(Station, pk=pk)
    form = StationForm(request.POST or None, instance=station)
    if form.is_valid():
        changes = {name: form.cleaned_data[name] for name in form.changed_data}
        with refusal_shown_on(form):
            station_setup.change_station(station, request.user.actor, **changes)
            messages.success(request, f"{station} was saved.")
            return redirect("stations:detail", pk)
    return render(request, "stations/form.html", {"form": form})


@allow(Action.MANAGE_SITE)
@require_POST
def remove(request: Request, pk: int) -> HttpResponse:
    station = get_object_or_404(Station, pk=pk)
    station_setup.remove_station(station, request.user.actor)
    messages.success(request, f"{station} was removed.")
    return redirect("stations:index")


@allow(Action.MANAGE_SITE)
@require_POST
def pair(request: Request, pk: int) -> HttpResponse:
    """The code is in this answer alone, and is stored only as a hash."""
    station = get_object_or_404(Station, pk=pk)
    context = {
        "station": station,
        "code": station_setup.new_pairing_code(station, request.user.actor),
        "minutes": station_setup.PAIRING_MINUTES,
        "site_url": settings.SITE_URL,
    }
    return render(request, "stations/pair.html", context)


@allow(Action.MANAGE_SITE)
def paired(request: Request, pk: int) -> HttpResponse:
    station = get_object_or_404(Station, pk=pk)
    if not (station.is_paired and station.seen_at):
        return HttpResponse(status=HTTPStatus.NO_CONTENT)
    messages.success(request, f"{station} is paired. Check it with a scan.")
    return HttpResponseClientRedirect(reverse("stations:detail", args=[pk]))


@allow(Action.ENROL)
def detail(request: Request, pk: int) -> HttpResponse:
    station = _with_check(pk)
    context = {"station": station, "minutes": station_checks.PICTURE_MINUTES}
    return render(request, "stations/detail.html", context | {"checking": _is_checking(station)})


@allow(Action.ENROL)
@require_POST
def check(request: Request, pk: int) -> HttpResponse:
    station_checks.start_check(get_object_or_404(Station, pk=pk), request.user.actor)
    return redirect("stations:detail", pk)


@allow(Action.ENROL)
def check_progress(request: Request, pk: int) -> HttpResponse:
    station = _with_check(pk)
    if not (station.check_scan and _is_checking(station)):
        return HttpResponseClientRefresh()
    scans.watch(station.check_scan)
    return render(request, "stations/checking.html", {"station": station})


@allow(Action.ENROL)
@require_POST
def cancel_check(request: Request, pk: int) -> HttpResponse:
    if scan := _with_check(pk).check_scan:
        scans.cancel(scan)
    return redirect("stations:detail", pk)


@allow(Action.VIEW_HANDS)
def check_picture(request: Request, pk: int) -> HttpResponse:
    if (scan := _with_check(pk).check_scan) is None:
        raise Http404
    return HttpResponse(view_image(scan, request.user.actor), "image/jpeg")


def _with_check(pk: int) -> Station:
    return get_object_or_404(Station.objects.select_related("check_scan__job"), pk=pk)


def _is_checking(station: Station) -> bool:
    job = station.check_scan and station.check_scan.job
    return isinstance(job, Job) and job.is_active

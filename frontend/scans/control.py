"""The server's side of the capture control, which enrolment and recognition share."""

from collections.abc import Callable
from functools import wraps
from http import HTTPStatus
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django_htmx.http import retarget, trigger_client_event

from frontend.request import Request
from handweb.capture.intake import Origin, Upload
from handweb.capture.models import Scan, Source, Station
from handweb.demo.cast import fresh_sample
from handweb.errors import Refused
from handweb.gallery.models import EnrolledHand, Side
from handweb.jobs.queue import wait_for
from handweb.policy.models import MAX_SCANS
from handweb.subjects.models import Subject

PROMPT_SECONDS = 0.5
"""Most files are judged within this, and their verdict is then the first thing to be shown."""


class CaptureForm(forms.Form):
    source = forms.ChoiceField(choices=Source.choices)
    station = forms.ModelChoiceField(Station.objects.filter(enabled=True), required=False)
    dpi = forms.FloatField(required=False, error_messages={"invalid": "The dpi must be a number."})
    sample = forms.ChoiceField(
        choices=[(kind, kind) for kind in ("own", "stranger", "closed")], required=False
    )


def origins_in(request: Request, subject: Subject | None = None, side: str = "") -> list[Origin]:
    """What the control sent. The subject and side say which hand the demo should generate."""
    form = CaptureForm(request.POST)
    form.is_valid()
    given = form.cleaned_data
    if settings.DEMO and given.get("sample"):
        return [_sample(given["sample"], subject, side)]
    if given.get("source") == Source.SCANNER:
        if not given.get("station"):
            raise _invalid("That station is no longer in use. Reload the page, and pick another.")
        return [given["station"]]
    files = request.FILES.getlist("images")
    if not 0 < len(files) <= MAX_SCANS:
        raise _invalid(f"Choose from 1 to {MAX_SCANS} files at a time.")
    if given.get("source") == Source.CAMERA:
        return [Upload(file.read(), source=Source.CAMERA) for file in files]
    if "dpi" in form.errors:
        raise _invalid(str(form.errors["dpi"][0]))
    return [Upload(file.read(), file.name or "", given["dpi"]) for file in files]


def _sample(kind: str, subject: Subject | None, side: str) -> Upload:
    if kind == "stranger":
        return fresh_sample(None, side or Side.RIGHT.value)
    owners = [subject] if subject else Subject.objects.recognisable()
    if hand := EnrolledHand.objects.filter(subject__in=owners).order_by("?").first():
        subject, side = hand.subject, side or hand.side
    closed = {"spread": 0} if kind == "closed" else {}
    return fresh_sample(subject, side or Side.RIGHT.value, **closed)


def _invalid(message: str) -> Refused:
    return Refused("invalid", message, HTTPStatus.BAD_REQUEST)


def wait_briefly(scan: Scan | None) -> None:
    if scan and scan.job and scan.source != Source.SCANNER:
        wait_for(scan.job, PROMPT_SECONDS)


def capturing(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Show a view's refusal inside the control, so that the camera and the verdicts stay."""

    @wraps(view)
    def guarded(request: Request, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except Refused as refusal:
            response = render(request, "capture/error.html", {"refusal": refusal})
            return trigger_client_event(retarget(response, "#capture-error"), "refused")

    return guarded

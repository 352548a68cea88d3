"""Every view here that shows a hand says so in the audit log."""

import io
from contextlib import suppress
from datetime import timedelta
from http import HTTPStatus
from uuid import UUID

from django.contrib import messages
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching import crease_picture
from biometrics.problems import Unusable
from biometrics.reading import lossless_png, read_scan
from frontend.access import allow
from frontend.request import Request
from frontend.scans.downloads import DOWNLOADS, overlay
from frontend.scans.drawing import Drawing
from frontend.scans.thumbnails import draw_thumbnail
from handweb.accounts.roles import Action
from handweb.capture import scans
from handweb.capture.models import Scan
from handweb.capture.viewing import record_view, view_image
from handweb.gallery.hands import drop_sample
from handweb.gallery.models import Sample, StoredTemplate
from handweb.jobs import queue
from handweb.jobs.models import Job

# Name, label, and whether it is shown at first.
LAYERS = [
    ("scan", "Scan", True),
    ("mask", "Mask", False),
    ("contour", "Contour", False),
    ("chain", "Chain code", True),
    ("landmarks", "Landmarks", True),
    ("wrist", "Wrist cut", True),
    ("points", "48 points", False),
    ("measurements", "Measurements", True),
    ("widths", "Widths", False),
]
POLL_SECONDS = 0.4
"""How long a poll waits for the verdict, so that it shows the moment it is there."""
OVERDUE = timedelta(seconds=20)

SCANS = Scan.objects.select_related("measured", "subject")
TEMPLATES = StoredTemplate.objects.select_related("scan")


@allow(Action.VIEW_HANDS)
def inspect(request: Request, pk: UUID) -> HttpResponse:
    scan = get_object_or_404(SCANS, pk=pk)
    if not hasattr(scan, "measured"):
        return render(request, "scans/unmeasured.html", {"scan": scan})
    record_view(scan, request.user.actor, "outline")
    context = {
        "scan": scan,
        "drawing": Drawing(scan.measured.outline),
        "picture": scan.has_image and reverse("scans:preview", args=[pk]),
        "layers": LAYERS if scan.has_image else LAYERS[1:],
        "downloads": DOWNLOADS,
    }
    return render(request, "scans/inspect.html", context)


@allow(Action.VIEW_HANDS)
def preview(request: Request, pk: UUID) -> HttpResponse:
    image = view_image(get_object_or_404(Scan, pk=pk), request.user.actor)
    return HttpResponse(image, "image/jpeg")


@allow(Action.VIEW_HANDS)
def thumbnail(request: Request, pk: UUID) -> HttpResponse:
    scan = get_object_or_404(SCANS, pk=pk)
    outline = scan.measured.outline if hasattr(scan, "measured") else None
    if outline and not scan.has_image:
        record_view(scan, request.user.actor, "outline")
        return HttpResponse(draw_thumbnail(None, outline), "image/jpeg")
    return HttpResponse(draw_thumbnail(view_image(scan, request.user.actor), outline), "image/jpeg")


@allow(Action.VIEW_HANDS)
def creases(request: Request, pk: UUID) -> HttpResponse:
    stored = get_object_or_404(TEMPLATES, pk=pk, version=EXTRACTOR_VERSION)
    record_view(stored.scan, request.user.actor, "creases")
    if stored.scan.has_image:
        # A hand that was only just measurable may not be so in its preview.
        with suppress(Unusable):
            image = read_scan(scans.preview(stored.scan))
            return HttpResponse(crease_picture(stored.template, image), "image/png")
    return HttpResponse(crease_picture(stored.template), "image/png")


@allow(Action.VIEW_HANDS)
def download(request: Request, pk: UUID, name: str) -> FileResponse:
    stored = get_object_or_404(TEMPLATES, pk=pk)
    if name not in DOWNLOADS:
        raise Http404
    return _attachment(request, stored.scan, name, DOWNLOADS[name].make(Drawing(stored.outline)))


@allow(Action.VIEW_HANDS)
def download_overlay(request: Request, pk: UUID) -> FileResponse:
    stored = get_object_or_404(TEMPLATES, pk=pk)
    picture = scans.preview(stored.scan) if stored.scan.has_image else None
    svg = overlay(Drawing(stored.outline), picture)
    return _attachment(request, stored.scan, "overlay.svg", svg)


@allow(Action.VIEW_HANDS)
def download_image(request: Request, pk: UUID) -> FileResponse:
    scan = get_object_or_404(TEMPLATES, pk=pk, scan__has_image=True).scan
    return _attachment(request, scan, "scan.png", lossless_png(scan.read_file("original")))


def _attachment(request: Request, scan: Scan, name: str, content: bytes) -> FileResponse:
    record_view(scan, request.user.actor, name)
    prefix = f"{'synthetic-' * scan.synthetic}{scan.pk.hex[:8]}"
    return FileResponse(io.BytesIO(content), as_attachment=True, filename=f"{prefix}-{name}")


@allow(Action.VIEW_HANDS)
def progress(request: Request, pk: UUID) -> HttpResponse:
    """The bar while the scan's job runs, and then the event `scanned`."""
    unfinished = Scan.objects.filter(pk=pk, job__state__in=Job.ACTIVE).select_related("job")
    if (scan := unfinished.first()) and scan.job:
        scans.watch(scan)
        queue.wait_for(scan.job, POLL_SECONDS)
    if (scan := unfinished.first()) is None:
        return trigger_client_event(HttpResponse(status=HTTPStatus.NO_CONTENT), "scanned")
    context = {"scan": scan, "overdue": timezone.now() - scan.created_at > OVERDUE}
    return render(request, "scans/bar.html", context)


@allow(Action.VIEW_HANDS)
@require_POST
def cancel(request: Request, pk: UUID) -> HttpResponse:
    if scan := Scan.objects.filter(pk=pk).first():
        if scan.state == Scan.State.WAITING:
            scans.cancel(scan)
        elif scan.job:
            queue.cancel(scan.job)
    return HttpResponse(status=HTTPStatus.NO_CONTENT)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def drop(request: Request, pk: UUID) -> HttpResponse:
    sample = get_object_or_404(Sample.objects.select_related("hand"), scan=pk)
    drop_sample(sample, request.user.actor)
    messages.success(request, "The sample and its image were deleted.")
    return redirect("subjects:detail", sample.hand.subject_id)

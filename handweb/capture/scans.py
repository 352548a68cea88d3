"""A stored scan's image, from its arrival to its deletion."""

from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from biometrics.reading import preview_jpeg, read_scan
from biometrics.scanner import Fault, ScannerFault
from biometrics.synthetic import is_synthetic
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.jobs import queue
from handweb.jobs.models import Job


def store_image(scan: Scan, data: bytes, dpi: float | None) -> None:
    """Write the image's file. The caller saves the row."""
    scan.write_file("original", data)
    scan.state, scan.dpi = Scan.State.ARRIVED, dpi
    scan.has_image, scan.synthetic = True, is_synthetic(data)


def arrive(scan: Scan, data: bytes, dpi: float) -> bool:
    """Hand over a station's image. Return False if nobody is waiting for it any more."""
    with exclusive():
        if not (waiting := _still_waiting(scan)):
            return False
        store_image(waiting, data, dpi)
        _release(waiting)
    return True


def fail(scan: Scan, problem: str, advice: str) -> None:
    """Say why a station has no image. The scan's job passes that on to the operator."""
    with exclusive():
        if waiting := _still_waiting(scan):
            waiting.state, waiting.problem, waiting.advice = Scan.State.REFUSED, problem, advice
            _release(waiting)


def fail_with(scan: Scan, fault: ScannerFault) -> None:
    fail(scan, fault.fault, fault.advice)


def cancel(scan: Scan) -> None:
    fail(scan, "cancelled", "The scan was cancelled.")


def watch(scan: Scan) -> None:
    """Note that someone is still waiting for a scan. One that nobody awaits is never started."""
    if scan.state == Scan.State.WAITING:
        Scan.objects.filter(pk=scan.pk).update(watched_at=timezone.now())
        # Not left to the scheduler, whose worker may be the very station that is down.
        give_up_if_overdue(scan)


def give_up_if_overdue(scan: Scan) -> None:
    if scan.due_at and scan.due_at < timezone.now():
        with exclusive():
            if Scan.objects.filter(pk=scan.pk, due_at__lt=timezone.now()).exists():
                fail_with(scan, ScannerFault(Fault.OFFLINE))


def _still_waiting(scan: Scan) -> Scan | None:
    return Scan.objects.filter(pk=scan.pk, state=Scan.State.WAITING).first()


def _release(scan: Scan) -> None:
    scan.save()
    if scan.job:
        queue.release(scan.job)


def abandon_scans_of(job: Job) -> tuple[str, str]:
    """Refuse the scans of a job that failed or was cancelled. Return the problem and advice."""
    problem, advice = job.state, job.error or "The scan was cancelled."
    job.scans.filter(state__in=[Scan.State.WAITING, Scan.State.ARRIVED]).update(
        state=Scan.State.REFUSED, problem=problem, advice=advice
    )
    return problem, advice


def preview(scan: Scan) -> bytes:
    """A JPEG of a scan that has an image. Only large images have theirs made in advance."""
    if scan.has_preview:
        return scan.read_file("preview")
    return preview_jpeg(read_scan(scan.read_file("original")))


def forget_image(scan: Scan) -> None:
    """Delete the picture, and keep what was measured from it."""
    scan.has_image = scan.has_preview = False
    scan.save(update_fields=["has_image", "has_preview"])
    scan.delete_files()


@receiver(post_delete, sender=Scan)
def end_waiting_job(instance: Scan, **_: Any) -> None:
    if instance.state == Scan.State.WAITING and instance.job_id:
        waiting = Job.objects.filter(pk=instance.job_id, state=Job.State.WAITING)
        waiting.update(state=Job.State.CANCELLED, finished_at=timezone.now())

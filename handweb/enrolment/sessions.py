"""What an operator does in an enrolment. Workers judge the scans and check for duplicates."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import Any

from django.utils import timezone

from handweb.audit.log import record
from handweb.capture.intake import Origin, Upload, receiving, submit
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.enrolment.models import Enrolment, Take
from handweb.errors import Refused
from handweb.jobs.queue import enqueue
from handweb.policy.models import MAX_SCANS, MIN_SCANS, Policy
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Subject

State, Verdict = Enrolment.State, Take.Verdict


def under_way(subject: Subject) -> Enrolment | None:
    return subject.enrolments.filter(state__in=Enrolment.UNDER_WAY).first()


def open_session(
    subject: Subject, actor: str, wanted: int | None = None, **options: Any
) -> Enrolment:
    """Start an enrolment, with `options` naming its fields. A subject has one at a time."""
    wanted = Policy.current().scans_per_enrolment if wanted is None else wanted
    if not MIN_SCANS <= wanted <= MAX_SCANS:
        message = f"An enrolment takes from {MIN_SCANS} to {MAX_SCANS} scans, not {wanted}."
        raise Refused("invalid", message, HTTPStatus.BAD_REQUEST)
    with exclusive():
        require_recognisable(subject)
        if under_way(subject):
            raise Refused(
                "enrolment_under_way",
                "This subject has an unfinished enrolment. Finish or abandon that one first.",
            )
        enrolment = Enrolment.objects.create(subject=subject, wanted=wanted, actor=actor, **options)
        record(actor, "enrolment.opened", subject.pk, enrolment=enrolment.pk)
    return enrolment


def add_scan(enrolment: Enrolment, origin: Origin, actor: str) -> Take:
    with receiving([origin], enrolment.subject) as [scan]:
        require_state(enrolment, State.OPEN)
        require_recognisable(enrolment.subject)
        if enrolment.takes.filter(verdict__in=[*Take.KEPT, Verdict.PENDING]).count() >= MAX_SCANS:
            raise Refused("enough_scans", f"An enrolment holds at most {MAX_SCANS} scans.")
        submit(scan, "judge_scan", scan.pk, actor)
        return _new_take(enrolment, scan)


def enrol_uploads(
    subject: Subject, uploads: Sequence[Upload], actor: str, **options: Any
) -> Enrolment:
    """Enrol from images that are all there already: either every one of them, or none."""
    with receiving(uploads, subject) as scans:
        enrolment = open_with_scans(subject, Scan.objects.bulk_create(scans), actor, **options)
        enrolment.job = enqueue("enrol_uploads", enrolment.pk, actor=actor)
        enrolment.save(update_fields=["job"])
    return enrolment


def open_with_scans(
    subject: Subject, scans: Sequence[Scan], actor: str, **options: Any
) -> Enrolment:
    """Make the subject's saved scans the takes of an enrolment that has no operator."""
    enrolment = open_session(
        subject, actor, len(scans), state=State.CHECKING, in_one_go=True, **options
    )
    for scan in scans:
        _new_take(enrolment, scan)
    return enrolment


def _new_take(enrolment: Enrolment, scan: Scan) -> Take:
    return enrolment.takes.create(scan=scan, source=scan.source, station=scan.station)


def undo(take: Take, actor: str, reason: str = "") -> None:
    """Take back a kept scan. The retake stays on record, with the operator's reason."""
    with exclusive():
        require_state(take.enrolment, State.OPEN)
        kept = Take.objects.filter(pk=take.pk, verdict__in=Take.KEPT)
        advice = reason or "Taken back by the operator."
        if kept.update(verdict=Verdict.UNDONE, problem="retaken", advice=advice):
            Scan.objects.filter(take=take).delete()
            record(actor, "enrolment.scan_undone", take.enrolment.subject_id, take=take.pk)
    take.refresh_from_db()


def finish(enrolment: Enrolment, actor: str) -> None:
    """Send the kept scans to the duplicate check, which enrols or holds them."""
    with exclusive():
        require_state(enrolment, State.OPEN)
        require_recognisable(enrolment.subject)
        if enrolment.takes.filter(verdict=Verdict.PENDING).exists():
            raise Refused("scan_pending", "Wait for the verdict on the last scan.")
        if (kept := enrolment.kept_takes().count()) < enrolment.fewest:
            message = f"This enrolment has {kept} of the {enrolment.fewest} good scans it needs."
            raise Refused("too_few_scans", message)
        start_check(enrolment, actor)


def start_check(enrolment: Enrolment, actor: str) -> None:
    enrolment.state, enrolment.problem, enrolment.advice = State.CHECKING, "", ""
    enrolment.job = enqueue("check_enrolment", enrolment.pk, actor=actor)
    enrolment.save()


def abandon(enrolment: Enrolment, actor: str) -> None:
    with exclusive():
        require_state(enrolment, State.OPEN)
        discard(enrolment, actor, "abandoned", "The enrolment was abandoned.")


def discard(enrolment: Enrolment, actor: str, problem: str, advice: str) -> None:
    """End an enrolment and delete its images, in the caller's transaction."""
    enrolment.takes.filter(verdict=Verdict.PENDING).update(
        verdict=Verdict.UNDONE, problem=problem, advice=advice
    )
    Scan.objects.filter(take__enrolment=enrolment).delete()
    end(enrolment, actor, State.ABANDONED, problem, advice)


def end(enrolment: Enrolment, actor: str, state: str, problem: str = "", advice: str = "") -> None:
    enrolment.state, enrolment.problem, enrolment.advice = state, problem, advice
    enrolment.finished_at = timezone.now()
    enrolment.save(force_update=True)
    record(
        actor,
        f"enrolment.{state}",
        enrolment.subject_id,
        enrolment=enrolment.pk,
        problem=problem or None,
    )


def require_state(enrolment: Enrolment, state: Enrolment.State) -> None:
    """Reload an enrolment, and refuse if someone else has moved it on."""
    try:
        enrolment.refresh_from_db()
    except Enrolment.DoesNotExist:
        raise Refused("not_found", "This subject has been erased.", HTTPStatus.NOT_FOUND) from None
    if enrolment.state != state:
        now = enrolment.get_state_display().lower()
        raise Refused("enrolment_moved_on", f"This enrolment is not {state.value} but {now}.")

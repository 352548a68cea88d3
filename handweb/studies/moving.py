"""Moving scans that were filed under the wrong person."""

from collections.abc import Collection
from http import HTTPStatus
from uuid import UUID

from biometrics.matching.matcher import Matcher
from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.sessions import start_check
from handweb.enrolment.verdicts import Judge, reconsider
from handweb.errors import Refused
from handweb.gallery.hands import current_version, refresh_hand, templates_of
from handweb.gallery.models import EnrolledHand, Sample, UsedImage
from handweb.studies.models import Move, Participant, Sitting
from handweb.studies.worklist import open_sitting
from handweb.training.deciding import current_decider
from handweb.training.selection import note_true_owner


def move_scans(scans: Collection[UUID], to: Participant, visit: int, actor: str) -> Enrolment:
    """Refile some of a study's scans. They are judged and checked for duplicates like new ones."""
    study, matcher = to.study, current_decider().matcher
    if not 1 <= visit <= study.visits:
        message = f"This study has visits 1 to {study.visits}."
        raise Refused("invalid", message, HTTPStatus.BAD_REQUEST)
    with exclusive():
        chosen = study.samples().filter(scan__in=scans).order_by("scan__created_at")
        samples = list(chosen.select_related("hand", "scan__take", "scan__measured"))
        hands = {sample.hand for sample in samples}
        if not samples or len(samples) < len(set(scans)):
            raise Refused("not_in_study", "Choose scans that are enrolled in this study.")
        if any(hand.subject_id == to.subject_id for hand in hands):
            raise Refused("same_subject", "These scans are filed under that subject already.")
        if any(hand.version != current_version() for hand in hands):
            raise Refused("rebuilding", "Wait until this hand has been rebuilt after the upgrade.")
        sitting = open_sitting(to, visit, len(samples), actor)
        judge = Judge(sitting.enrolment, matcher)
        for sample in samples:
            _refile(sample, sitting, judge, actor)
        for hand in hands:
            _settle(hand, matcher)
        start_check(sitting.enrolment, actor)
    return sitting.enrolment


def _refile(sample: Sample, sitting: Sitting, judge: Judge, actor: str) -> None:
    scan, old, owner = sample.scan, sample.scan.take, sample.hand.subject_id
    enrolment = sitting.enrolment
    Take.objects.filter(pk=old.pk).update(
        scan=None, verdict=Take.Verdict.UNDONE, problem="moved", advice="Moved to another subject."
    )
    sample.delete()
    UsedImage.objects.filter(subject=owner, digest=scan.digest).delete()
    Scan.objects.filter(pk=scan.pk).update(subject=enrolment.subject_id)
    new = enrolment.takes.create(
        scan_id=scan.pk, source=old.source, station_id=old.station_id, created_at=old.created_at
    )
    judge.keep(new, scan.measured)
    new.save()
    note_true_owner(scan.pk, sample.hand, enrolment.subject_id)
    Move.objects.create(take_id=old.pk, to=sitting, actor=actor)
    record(
        actor, "scan.moved", owner, scan=scan.pk, to=enrolment.subject_id, study=sitting.study_id
    )


def _settle(hand: EnrolledHand, matcher: Matcher) -> None:
    """If a stranger's scan came first, it was the subject's own scans that were flagged."""
    trusted = templates_of([hand.pk]).get(hand.pk, [])
    reconsider(Take.objects.filter(scan__sample__hand=hand), trusted, matcher)
    if hand.samples.exists():
        refresh_hand(hand)
    else:
        hand.delete()

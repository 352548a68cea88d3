"""The last step of an enrolment: into the gallery, or held for an administrator."""

from collections.abc import Sequence

from django.utils import timezone

from biometrics.matching.matcher import Matcher
from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.enrolment.duplicates import DuplicateCheck
from handweb.enrolment.models import Conflict, Enrolment, Take
from handweb.enrolment.sessions import discard, end, require_state, start_check, under_way
from handweb.enrolment.verdicts import Judge, reconsider
from handweb.errors import Refused
from handweb.gallery.hands import add_samples, outdated_hands, templates_of
from handweb.gallery.measuring import Measurement
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Subject
from handweb.training.deciding import current_decider

State = Enrolment.State


def judge_together(
    enrolment: Enrolment, measurements: Sequence[Measurement], matcher: Matcher
) -> list[Take]:
    """Judge the takes of an enrolment that has no operator. Return those that were refused."""
    takes = {take.scan_id: take for take in enrolment.takes.all()}
    judge = Judge(enrolment, matcher)
    for measurement in measurements:
        judge.judge(takes[measurement.scan.pk], measurement)
    return [take for take in takes.values() if take.verdict == Take.Verdict.REFUSED]


def admit(enrolment: Enrolment, check: DuplicateCheck, actor: str) -> None:
    """Enrol the kept scans unless they conflict. Call it in the transaction that ends the job."""
    subject = require_recognisable(enrolment.subject)
    if conflicts := check.conflicts(enrolment):
        Conflict.objects.bulk_create(conflicts)
        advice = "This hand seems to be enrolled under another subject. An administrator decides."
        end(enrolment, actor, State.HELD, "duplicate", advice)
        return
    if not check.is_complete and outdated_hands().exclude(subject=subject).exists():
        raise Refused(
            "rebuilding",
            "Duplicates can't be checked while templates are being rebuilt after an upgrade. "
            "Finish this enrolment when that is done.",
        )
    side = enrolment.side
    if enrolment.replaces:
        Scan.objects.filter(sample__hand__subject=subject, sample__hand__side=side).delete()
    takes = enrolment.kept_takes().select_related("scan")
    scans = [(take.scan, take.verdict == Take.Verdict.FLAGGED) for take in takes if take.scan]
    enrolment.visit = add_samples(subject, side, scans, enrolment.visit)
    Subject.objects.filter(pk=subject.pk).update(last_used_at=timezone.now())
    end(enrolment, actor, State.ENROLLED)


def accept_held(enrolment: Enrolment, actor: str) -> None:
    """Rule that these are different people. The scans are checked against everyone else again."""
    with exclusive():
        require_state(enrolment, State.HELD)
        enrolment.conflicts.update(dismissed=True)
        record(actor, "conflict.dismissed", enrolment.subject_id, enrolment=enrolment.pk)
        _check_again(enrolment, actor)


def merge_held(enrolment: Enrolment, other: Subject, actor: str) -> None:
    """Rule that this is the other subject, and add the scans to them as a new visit."""
    with exclusive():
        require_state(enrolment, State.HELD)
        if not enrolment.conflicts.filter(other=other).delete()[0]:
            raise Refused("no_conflict", "This enrolment has no conflict with that subject.")
        record(actor, "conflict.merged", enrolment.subject_id, into=other.pk)
        Scan.objects.filter(take__enrolment=enrolment).update(subject=other)
        enrolment.subject, enrolment.replaces, enrolment.visit = other, False, None
        same_hand = other.hands.filter(side=enrolment.side).values_list("pk", flat=True)
        for own in templates_of(same_hand).values():
            reconsider(enrolment.takes.all(), own, current_decider().matcher)
        _check_again(enrolment, actor)


def reject_held(enrolment: Enrolment, actor: str) -> None:
    with exclusive():
        require_state(enrolment, State.HELD)
        discard(enrolment, actor, "duplicate", "An administrator rejected it as a duplicate.")


def _check_again(enrolment: Enrolment, actor: str) -> None:
    if under_way(require_recognisable(enrolment.subject)):
        message = "The subject has another enrolment under way. Finish or abandon that one first."
        raise Refused("enrolment_under_way", message)
    enrolment.conflicts.filter(dismissed=False).delete()
    # Should the check fail, the scans go back to an operator instead of being thrown away.
    enrolment.in_one_go = False
    start_check(enrolment, actor)

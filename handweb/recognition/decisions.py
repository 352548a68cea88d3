"""From a template to a decision.

Comparing is slow, and happens outside any transaction. Whatever could change meanwhile (consent,
a lockout, the same picture sent twice) is checked by `conclude`, as the decision commits.
"""

import math
from dataclasses import dataclass

from django.utils import timezone

from biometrics.matching import DEFAULT_THRESHOLD, Template, identification_threshold
from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.errors import Refused
from handweb.gallery.index import Hit, compare, search
from handweb.gallery.models import EnrolledHand, UsedImage
from handweb.policy.models import Policy
from handweb.recognition.lockouts import active_lockout, count_failure
from handweb.recognition.models import Attempt, Candidate, Lockout
from handweb.recognition.trends import note_trend
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Subject
from handweb.training.deciding import VETOED, current_decider

Decision = Attempt.Decision

CANDIDATES_SHOWN = 5
REPLAY = (
    "This very picture has been enrolled or has matched before, so it doesn't show that the "
    "person is here now. Scan the hand again."
)
REBUILDING = "rebuilding", "Templates are being rebuilt after an upgrade. Try again in a while."
ENROL_AGAIN = "enrol_again", "This hand couldn't be rebuilt after an upgrade. Enrol it afresh."


@dataclass(frozen=True)
class Comparison:
    hits: list[Hit]
    is_confirmed: bool
    """False if a deciding classifier doesn't agree to the best hit."""
    gap: tuple[str, str] | None
    """A problem and its advice, if the lack of a match would prove nothing."""


def search_threshold(gallery_size: int, policy: Policy) -> float:
    """The threshold for a search. A lenient setting for verification doesn't lower it."""
    return identification_threshold(gallery_size, max(policy.threshold, DEFAULT_THRESHOLD))


def compare_probe(attempt: Attempt, probe: Template) -> Comparison:
    policy = Policy.current()
    decider = current_decider(policy)
    attempt.method, attempt.model_version = decider.method, decider.version
    if attempt.kind == Attempt.Kind.VERIFY:
        hands = EnrolledHand.objects.filter(subject=attempt.subject_id)
        hits = compare(probe, decider.matcher, hands)
        attempt.threshold, gap = policy.threshold, None
        if not hits and (hand := hands.filter(side=probe.side.value).first()):
            gap = REBUILDING if hand.version else ENROL_AGAIN
        elif not hits:
            attempt.advice = f"This is a {probe.side.value} hand, and only the other is enrolled."
    else:
        found = search(probe, decider.matcher, attempt.group)
        hits, attempt.gallery_size = found.hits, found.gallery_size
        attempt.threshold = search_threshold(found.gallery_size, policy)
        gap = None if found.is_complete else REBUILDING
    is_confirmed = not hits or decider.confirms(probe, hits[0].subject_id)
    return Comparison(hits[:CANDIDATES_SHOWN], is_confirmed, gap)


def conclude(attempt: Attempt, scan: Scan, comparison: Comparison | None) -> None:
    """Decide and record an attempt, in the transaction that finishes its job."""
    attempt.synthetic = scan.synthetic
    try:
        if comparison is None:
            raise Refused(scan.problem, scan.advice)
        if UsedImage.objects.filter(digest=scan.digest).exists():
            # It may be another subject's picture, and this copy wouldn't be erased with them.
            attempt.scan = None
            scan.delete()
            raise Refused("replay", REPLAY)
        decide = _verify if attempt.kind == Attempt.Kind.VERIFY else _identify
        decide(attempt, scan, comparison)
    except Refused as refusal:
        ask_for_retry(attempt, refusal.code, refusal.message)
        return
    if attempt.subject_id and attempt.decision == Decision.MATCH:
        UsedImage.objects.create(subject_id=attempt.subject_id, digest=scan.digest)
        Subject.objects.filter(pk=attempt.subject_id).update(last_used_at=timezone.now())
    _record(attempt)
    note_trend(attempt)


def ask_for_retry(attempt: Attempt, problem: str, advice: str) -> None:
    attempt.decision, attempt.problem, attempt.advice = Decision.RETRY, problem, advice
    _record(attempt)


def _verify(attempt: Attempt, scan: Scan, comparison: Comparison) -> None:
    assert attempt.subject is not None
    assert attempt.threshold is not None
    subject = require_recognisable(attempt.subject)
    _refuse_if_locked_out(subject)
    if comparison.gap:
        raise Refused(*comparison.gap)
    attempt.score = comparison.hits[0].score if comparison.hits else 0.0
    attempt.threshold = subject.threshold or attempt.threshold
    if _is_match(attempt, attempt.score, comparison):
        attempt.decision = Decision.MATCH
        Lockout.objects.filter(subject=subject).delete()
    else:
        attempt.decision = Decision.NO_MATCH
        count_failure(subject.pk)


def _identify(attempt: Attempt, scan: Scan, comparison: Comparison) -> None:
    assert attempt.threshold is not None
    allowed = Subject.objects.recognisable().in_bulk([hit.subject_id for hit in comparison.hits])
    hits = [hit for hit in comparison.hits if hit.subject_id in allowed]
    # Only the very best may match. The runner-up to a suspended subject is someone else.
    best = comparison.hits[0] if comparison.hits else None
    if best:
        # The closest subject is the likeliest owner of the picture, so it is erased with them.
        Scan.objects.filter(pk=scan.pk).update(
            subject=Subject.objects.filter(pk=best.subject_id).first()
        )
    if best and (subject := allowed.get(best.subject_id)):
        attempt.threshold = max(attempt.threshold, subject.threshold or 0)
        if _is_match(attempt, best.score, comparison):
            _refuse_if_locked_out(subject)
            attempt.decision, attempt.subject = Decision.MATCH, subject
    if attempt.decision != Decision.MATCH:
        if comparison.gap:
            raise Refused(*comparison.gap)
        attempt.decision = Decision.UNKNOWN
    attempt.score = hits[0].score if hits else None
    Candidate.objects.bulk_create(
        Candidate(attempt=attempt, subject_id=hit.subject_id, rank=rank, score=hit.score)
        for rank, hit in enumerate(hits, 1)
    )


def _is_match(attempt: Attempt, score: float, comparison: Comparison) -> bool:
    assert attempt.threshold is not None
    if score >= attempt.threshold and not comparison.is_confirmed:
        attempt.advice = VETOED
        return False
    return score >= attempt.threshold


def _refuse_if_locked_out(subject: Subject) -> None:
    if lockout := active_lockout(subject.pk):
        seconds = math.ceil((lockout.until - timezone.now()).total_seconds())
        raise Refused(
            "locked_out",
            f"Too many verifications of this subject have failed. Wait {seconds} seconds, or ask "
            "staff to clear the lockout.",
        )


def _record(attempt: Attempt) -> None:
    attempt.save(force_update=True)
    record(
        attempt.actor,
        f"{attempt.kind}.{attempt.decision}",
        attempt.subject_id,
        attempt=attempt.pk,
        problem=attempt.problem or None,
    )

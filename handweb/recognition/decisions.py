"""From a comparison to a decision.

Whatever could have changed while comparing (consent, a lockout, the same picture sent twice) is
checked here, as the decision commits.
"""

import math

from django.utils import timezone

from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.errors import Refused
from handweb.gallery.models import UsedImage
from handweb.recognition.comparing import Comparison
from handweb.recognition.lockouts import count_failure
from handweb.recognition.models import Attempt, Candidate, Lockout
from handweb.recognition.trends import note_trend
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Subject
from handweb.training.deciding import VETOED

Decision = Attempt.Decision

REPLAY = (
    "This very picture has been enrolled or has matched before, so it doesn't show that the "
    "person is here now. Scan the hand again."
)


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
    failures = _refuse_if_locked_out(subject)
    if comparison.gap:
        raise Refused(*comparison.gap)
    attempt.score = comparison.hits[0].score if comparison.hits else 0.0
    attempt.threshold = subject.threshold or attempt.threshold
    if _is_match(attempt, attempt.score, comparison):
        attempt.decision = Decision.MATCH
        if failures:
            failures.delete()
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


def _refuse_if_locked_out(subject: Subject) -> Lockout | None:
    """Return the subject's run of failures, if they have one that lets them try."""
    lockout = Lockout.objects.filter(subject=subject).first()
    if lockout and (seconds := math.ceil((lockout.until - timezone.now()).total_seconds())) > 0:
        wait = f"{seconds} seconds" if seconds <= 90 else f"{math.ceil(seconds / 60)} minutes"
        raise Refused(
            "locked_out",
            f"Too many verifications of this subject have failed. Wait {wait}, or ask staff to "
            "clear the lockout.",
        )
    return lockout


def _record(attempt: Attempt) -> None:
    attempt.save(force_update=True)
    record(
        attempt.actor,
        f"{attempt.kind}.{attempt.decision}",
        attempt.subject_id,
        attempt=attempt.pk,
        problem=attempt.problem or None,
    )

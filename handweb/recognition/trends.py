"""Noticing that someone's scores are sinking, before they are turned away."""

from statistics import median
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from handweb.gallery.models import Sample
from handweb.recognition.models import Attempt
from handweb.subjects.models import Subject

RECENT, EARLIER = 5, 45
# One other hand in a hundred gets this far. A lower score says little about the subject's own.
PLAUSIBLY_THEIRS = 20
# Scores are sinking once they have lost this share of their former lead over the threshold.
LOST = 0.5
LEAST_FALL = 5
# Far above the threshold scores swing widely, and a fall there turns nobody away.
SAFE_LEAD = 60


def is_sinking(scores: list[Any], threshold: float) -> bool:
    """Whether scores, newest first, have fallen. Medians, so that one bad placement is no trend."""
    if len(scores) < 2 * RECENT:
        return False
    now, before = median(scores[:RECENT]), median(scores[RECENT:])
    return now < threshold + SAFE_LEAD and before - now >= max(
        LOST * (before - threshold), LEAST_FALL
    )


def note_trend(attempt: Attempt) -> None:
    """Judge the subject's trend as each attempt is saved, so that no page has to read them all."""
    subject, threshold = attempt.subject, attempt.threshold
    if subject is None or threshold is None:
        return
    if not subject.sinking_at and (attempt.score or 0) >= threshold + SAFE_LEAD:
        return
    # Methods agree on what a score means for strangers, but not on how high the owner gets.
    alike = subject.attempts.filter(method=attempt.method, score__gte=PLAUSIBLY_THEIRS)
    scores = alike.values_list("score", flat=True)
    sinking = is_sinking(list(scores[: RECENT + EARLIER]), threshold)
    if sinking and (newest := Sample.objects.filter(hand__subject=subject).last()):
        since_enrolment = scores.filter(created_at__gt=newest.scan.created_at)
        sinking = is_sinking(list(since_enrolment[: RECENT + EARLIER]), threshold)
    if sinking or subject.sinking_at:
        Subject.objects.filter(pk=subject.pk).update(sinking_at=timezone.now() if sinking else None)


def sinking_subjects() -> QuerySet[Subject]:
    """Those whose scores are sinking, and who haven't been scanned anew since."""
    newer = Sample.objects.filter(
        hand__subject=OuterRef("pk"), scan__created_at__gt=OuterRef("sinking_at")
    )
    return Subject.objects.filter(~Exists(newer), sinking_at__isnull=False)

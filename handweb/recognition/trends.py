"""Noticing that someone's scores are sinking, before they are turned away."""

from statistics import median

from django.utils import timezone

from handweb.recognition.models import Attempt
from handweb.subjects.models import Subject

RECENT, EARLIER = 5, 45
# One other hand in a hundred gets this far. A lower score says little about the subject's own.
PLAUSIBLY_THEIRS = 20
# Scores are sinking once they have lost this share of their former lead over the threshold.
LOST = 0.5
LEAST_FALL = 5


def is_sinking(scores: list[float], threshold: float) -> bool:
    """Whether scores, newest first, have fallen. Medians, so that one bad placement is no trend."""
    if len(scores) < 2 * RECENT:
        return False
    now, before = median(scores[:RECENT]), median(scores[RECENT:])
    return before - now >= max(LOST * (before - threshold), LEAST_FALL)


def note_trend(attempt: Attempt) -> None:
    """Judge the subject's trend as each attempt is saved, so that no page has to read them all."""
    if attempt.subject is None or attempt.threshold is None or attempt.score is None:
        return
    # Methods agree on what a score means for strangers, but not on how high the owner gets.
    alike = attempt.subject.attempts.filter(method=attempt.method, score__gte=PLAUSIBLY_THEIRS)
    scores = list(alike.values_list("score", flat=True)[: RECENT + EARLIER])
    sinking = is_sinking(scores, attempt.threshold)  # type: ignore[arg-type]
    if sinking or attempt.subject.sinking_at:
        since = attempt.subject.sinking_at or timezone.now()
        Subject.objects.filter(pk=attempt.subject.pk).update(sinking_at=since if sinking else None)

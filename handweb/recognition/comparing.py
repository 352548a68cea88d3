"""Comparing a probe with the gallery. It is slow, and happens outside any transaction."""

from dataclasses import dataclass

from biometrics.matching import DEFAULT_THRESHOLD, Template, identification_threshold
from handweb.gallery.index import Hit, ranked, references, search
from handweb.gallery.models import EnrolledHand
from handweb.policy.models import Policy
from handweb.recognition.models import Attempt
from handweb.training.deciding import current_decider

CANDIDATES_SHOWN = 5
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


class Comparer:
    """Fetches what it can before the probe has been measured."""

    def __init__(self, attempt: Attempt) -> None:
        self.attempt, self.policy = attempt, Policy.current()
        self.decider = current_decider(self.policy)
        self.own_hands = EnrolledHand.objects.filter(subject=attempt.subject_id)
        self.claimed = references(self.own_hands) if attempt.subject_id else []

    def compare(self, probe: Template) -> Comparison:
        attempt, decider = self.attempt, self.decider
        attempt.method, attempt.model_version = decider.method, decider.version
        if attempt.kind == Attempt.Kind.VERIFY:
            hits, side = ranked(probe, decider.matcher, self.claimed), probe.side.value
            attempt.threshold, gap = self.policy.threshold, None
            if not hits and (hand := self.own_hands.filter(side=side).first()):
                gap = REBUILDING if hand.version else ENROL_AGAIN
            elif not hits:
                attempt.advice = f"This is a {side} hand, and only the other is enrolled."
        else:
            found = search(probe, decider.matcher, attempt.group)
            hits, attempt.gallery_size = found.hits, found.gallery_size
            attempt.threshold = search_threshold(found.gallery_size, self.policy)
            gap = None if found.is_complete else REBUILDING
        is_confirmed = not hits or decider.confirms(probe, hits[0].subject_id)
        return Comparison(hits[:CANDIDATES_SHOWN], is_confirmed, gap)

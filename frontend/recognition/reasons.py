"""Why a hand was not accepted, in words that staff can say to the person."""

from dataclasses import dataclass

from django.utils.text import get_text_list

from biometrics.extraction import FINGERS
from frontend.recognition.evidence import part_name
from handweb.recognition.explaining import Evidence
from handweb.recognition.models import Attempt

CLOSE = 20.0
"""At most one other hand in a hundred scores this, so it is probably the right one."""
HARD_TO_READ = 0.5
WRONG_SCALE = 0.15
"""Placing a hand differently never changes its fingers' length by this share."""


@dataclass(frozen=True)
class Reason:
    to_say: str
    to_do: str


def explain_rejection(attempt: Attempt, evidence: Evidence | None) -> Reason | None:
    if attempt.decision not in (Attempt.Decision.NO_MATCH, Attempt.Decision.UNKNOWN):
        return None
    if attempt.advice:
        return Reason(attempt.advice, "Scan again, with the enrolled hand.")
    is_close = (attempt.score or 0) >= CLOSE
    if attempt.decision == Attempt.Decision.UNKNOWN:
        if is_close:
            return Reason(
                "One enrolled hand is similar, but not enough to be sure among everyone.",
                "Scan again, or ask for their code and verify them.",
            )
        return Reason(
            "This hand is not like any that was searched.",
            "If they say that they are enrolled, ask for their code and verify them.",
        )
    if evidence and (ratio := _size_ratio(evidence)) and abs(ratio - 1) > WRONG_SCALE:
        return Reason(
            f"This hand measures {ratio:.0%} of the enrolled one's size.",
            "Check that the stated dpi is right, and that the code is theirs.",
        )
    parts = evidence.explanation.parts if evidence else []
    unreadable = [part_name(part).lower() for part in parts if part.quality < HARD_TO_READ]
    against = [part_name(part).lower() for part in parts if part.evidence < 0]
    to_say = [
        "The hand is much like the enrolled one, but not enough to be sure."
        if is_close
        else "The hand is not like the one enrolled under this code."
    ]
    if against and len(against) < len(parts):
        to_say.append(f"It differs in the {get_text_list(list(against), 'and')}.")
    elif against:
        to_say.append("Every part that is compared differs.")
    if unreadable:
        to_say.append(f"The {get_text_list(list(unreadable), 'and')} could not be read well.")
    return Reason(
        " ".join(to_say),
        "Take off any ring or plaster, wipe the glass, and scan again with the hand flat."
        if is_close or unreadable
        else "Check that the code is theirs. If their hand has changed, have it enrolled afresh.",
    )


def _size_ratio(evidence: Evidence) -> float | None:
    """The probe's size over the enrolled hand's, if both are in millimetres."""
    both = evidence.probe.template, evidence.sample.scan.measured.template
    if not all(template.absolute for template in both):
        return None
    probe, enrolled = (float(template.measurements[: len(FINGERS)].sum()) for template in both)
    return probe / enrolled

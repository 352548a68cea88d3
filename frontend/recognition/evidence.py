"""A comparison, laid out for a page. Places and lengths are percentages of a chart's width."""

import math
from dataclasses import dataclass

from biometrics.extraction import FINGERS
from biometrics.matching import Part
from frontend.recognition.overlay import Overlay, lay_over
from handweb.capture.viewing import record_view
from handweb.recognition.explaining import Evidence
from handweb.recognition.models import Attempt

PART_NAMES = {
    "shape": "Hand shape",
    "palm": "Palm creases",
    **{finger: f"{finger.capitalize()} finger" for finger in FINGERS[1:]},
}


def part_name(part: Part) -> str:
    return PART_NAMES.get(part.name, part.name.replace("_", " ").capitalize())


@dataclass(frozen=True)
class PartBar:
    name: str
    part: Part
    x: float
    width: float


@dataclass(frozen=True)
class ShownEvidence:
    evidence: Evidence
    overlay: Overlay
    bars: list[PartBar]


def show_evidence(evidence: Evidence | None, actor: str) -> ShownEvidence | None:
    if evidence is None:
        return None
    for scan in (evidence.probe.scan, evidence.sample.scan):
        record_view(scan, actor, "outline")
    parts = evidence.explanation.parts
    longest = max([1, *(abs(part.evidence) for part in parts)])
    lengths = [round(50 * part.evidence / longest, 1) for part in parts]
    return ShownEvidence(
        evidence,
        lay_over(evidence.probe.outline, evidence.sample.scan.measured.outline),
        [
            PartBar(part_name(part), part, 50 + min(length, 0), abs(length))
            for part, length in zip(parts, lengths, strict=True)
        ],
    )


@dataclass(frozen=True)
class Scale:
    score_x: float
    threshold_x: float
    extrapolated_x: float
    extrapolated_width: float
    measured_up_to: float


def place_score(score: float, end: float) -> float:
    """By its square root. Scores reach the hundreds, but what matters happens below 40."""
    return round(100 * math.sqrt(min(score / end, 1)), 1)


def place_on_scale(attempt: Attempt, measured_up_to: float) -> Scale | None:
    if attempt.score is None or attempt.threshold is None:
        return None
    end = 1.15 * max(attempt.score, 3 * attempt.threshold, measured_up_to)
    score, threshold, measured = (
        place_score(value, end) for value in (attempt.score, attempt.threshold, measured_up_to)
    )
    return Scale(score, threshold, measured, round(100 - measured, 1), measured_up_to)

"""What a threshold would cost: in strangers admitted, and in the site's own people refused."""

from dataclasses import dataclass

from biometrics.matching import false_match_rate
from handweb.recognition.models import Attempt
from handweb.subjects.models import Subject
from handweb.training.deciding import current_decider

RECENT = 1000
"""How many of the latest verifications are looked at."""
USUAL_THRESHOLDS = (20, 30, 35, 40, 45, 50, 60, 70)


@dataclass(frozen=True)
class Cost:
    threshold: float
    false_match_rate: float
    extrapolated: bool
    """Whether the rate lies beyond what the calibration's data could measure."""
    matches: int
    matches_lost: int
    """Recent matches that scored less than this threshold."""
    rejections: int
    rejections_admitted: int
    """Recent rejections that scored at least this threshold. Some may have been impostors."""


class Costs:
    """For the site's threshold, or for one subject's own."""

    def __init__(self, subject: Subject | None = None) -> None:
        decider = current_decider()
        self.measured_up_to = decider.matcher.measured_up_to
        attempts = subject.attempts.all() if subject else Attempt.objects.all()
        recent = attempts.filter(kind=Attempt.Kind.VERIFY).values_list(
            "decision", "score", "method", "subject__threshold"
        )[:RECENT]
        self._scores: dict[str, list[float]] = {decision: [] for decision in Attempt.Decision}
        for decision, score, method, personal in recent:
            applies = subject is not None or personal is None
            if applies and method == decider.method and score is not None:
                self._scores[decision].append(score)

    def of(self, threshold: float) -> Cost:
        matches = self._scores[Attempt.Decision.MATCH]
        rejections = self._scores[Attempt.Decision.NO_MATCH]
        return Cost(
            threshold=threshold,
            false_match_rate=false_match_rate(threshold),
            extrapolated=threshold > self.measured_up_to,
            matches=len(matches),
            matches_lost=sum(score < threshold for score in matches),
            rejections=len(rejections),
            rejections_admitted=sum(score >= threshold for score in rejections),
        )

    def around(self, threshold: float) -> list[Cost]:
        """The usual thresholds, with this one among them."""
        return [self.of(each) for each in sorted({*USUAL_THRESHOLDS, threshold})]

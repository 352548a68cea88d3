"""Which method decides, with which fit."""

from dataclasses import dataclass
from uuid import UUID

from biometrics.matching import MATCHERS, Matcher, Template
from handweb.policy.models import Policy
from handweb.training.models import ModelVersion, TrainedClassifier
from handweb.training.ranking import Ranker, has_learned
from handweb.training.versions import activated_version, live_version, parameters_of

CHECK = "geometry"
"""The matcher behind a classifier. Alone, a classifier names someone for any stranger's hand."""
VETOED = (
    "The hand's shape reached the threshold, but the deciding classifier finds it more like "
    "another enrolled hand."
)

# By method and the refit's checksum. A matcher holds pooled statistics, and nobody's hand.
_matchers: dict[tuple[str, str], Matcher] = {}


@dataclass(frozen=True)
class Decider:
    method: str
    matcher: Matcher
    """Gives the calibrated score, which must reach the threshold whatever the method."""
    version: int | None
    """Of the site's own model, or None for the shipped fit."""
    ranker: Ranker | None = None

    def confirms(self, probe: Template, subject_id: UUID) -> bool:
        """Whether the method agrees to a match that the score allows.

        A classifier agrees by putting the subject first. Where it can't know, as with someone
        enrolled since it was trained, it leaves the decision to the score.
        """
        if self.ranker is None or not has_learned(self.ranker.trained, subject_id, probe):
            return True
        ranking = self.ranker.rank(probe)
        return not ranking or ranking[0].subject_id == subject_id


def current_decider(policy: Policy | None = None) -> Decider:
    method, version = (policy or Policy.current()).method, live_version()
    number = version.number if version else None
    if method in MATCHERS:
        return Decider(method, matcher_of(method, version), number)
    if trained := TrainedClassifier.objects.filter(version=number, method=method).first():
        return Decider(method, matcher_of(CHECK, version), number, Ranker(trained))
    return Decider(CHECK, matcher_of(CHECK, version), number)


def matcher_of(method: str, version: ModelVersion | None) -> Matcher:
    key = method, version.refit_checksum if version else ""
    if key not in _matchers:
        _matchers[key] = MATCHERS[method](parameters_of(version))
    return _matchers[key]


def shortfall() -> str:
    """How recognition now differs from what the administrator chose, if it does."""
    version, method = activated_version(), Policy.current().method
    notes = []
    if version and version.is_outdated:
        notes.append(f"An upgrade outdated version {version.number}, so the shipped fit is live.")
    if current_decider().method != method:
        cause = (
            "was erased with a subject whom it had learned"
            if version and version.classifiers_erased
            else "is not part of the live version"
        )
        notes.append(f"The deciding classifier {cause}, so {CHECK} decides alone.")
    return " ".join([*notes, "Activate a newer version."]) if notes else ""

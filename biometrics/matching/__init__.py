"""From two hands' templates to a score that states a false match rate."""

from biometrics.matching.fitting import recalibrate
from biometrics.matching.matcher import Explanation, Matcher, Part
from biometrics.matching.matchers.fused import Fused
from biometrics.matching.matchers.geometry import Geometry
from biometrics.matching.parameters import Parameters
from biometrics.matching.picture import crease_picture
from biometrics.matching.placement import was_not_lifted
from biometrics.matching.registry import MATCHERS
from biometrics.matching.template import Template
from biometrics.matching.thresholds import (
    DEFAULT_THRESHOLD,
    best_of,
    false_match_rate,
    identification_threshold,
)

__all__ = [
    "DEFAULT_THRESHOLD",
    "MATCHERS",
    "Explanation",
    "Fused",
    "Geometry",
    "Matcher",
    "Parameters",
    "Part",
    "Template",
    "best_of",
    "crease_picture",
    "false_match_rate",
    "identification_threshold",
    "recalibrate",
    "was_not_lifted",
]

"""The matchers by name. One that is listed here is calibrated, offered and evaluated everywhere."""

from biometrics.matching.fused import Fused
from biometrics.matching.geometry import Geometry
from biometrics.matching.matcher import Matcher

MATCHERS: dict[str, type[Matcher]] = {Fused.name: Fused, Geometry.name: Geometry}

"""The matcher that needs only an outline."""

from collections.abc import Sequence

from numpy.typing import NDArray

from biometrics.matching.matcher import Batch, Matcher, Part
from biometrics.matching.template import Template


class Geometry(Matcher):
    """Finger lengths and widths. It works on silhouettes, and so a cut-out can fool it."""

    name = "geometry"
    # Whatever marks every outline of one source, as pegs do, makes strangers a little more alike.
    caution = 1.05

    def prepare(self, templates: Sequence[Template]) -> Batch:
        return {"shape": self.parameters.shape.embed([template.shape for template in templates])}

    def raw(self, probe: Batch, samples: Batch) -> NDArray:
        return self.parameters.shape.evidence(probe["shape"][0], samples["shape"])

    def parts(self, probe: Batch, sample: Batch) -> list[Part]:
        by_part = self.parameters.shape.evidence_by_part(probe["shape"][0], sample["shape"][0])
        return [Part(name, float(evidence), 1.0) for name, evidence in by_part.items()]

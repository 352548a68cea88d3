"""The default matcher."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction.creases import REGIONS
from biometrics.matching.creases import similarities
from biometrics.matching.matcher import Batch, Matcher, Part
from biometrics.matching.template import Template

PARTS = ("shape", *REGIONS)


class Fused(Matcher):
    """Shape, palm creases and finger creases, each weighed by how well it could be read."""

    name = "fused"

    def prepare(self, templates: Sequence[Template]) -> Batch:
        shapes = np.stack([self.parameters.shape.embed(t.shape) for t in templates])
        return {"shape": shapes} | self.parameters.creases.prepare([t.creases for t in templates])

    def measure(self, probe: Batch, samples: Batch) -> tuple[NDArray, NDArray]:
        shape = self.parameters.shape.evidence(probe["shape"][0], samples["shape"])
        quality = np.minimum(probe["quality"], samples["quality"]).T
        return np.vstack([shape, similarities(probe, samples)]), np.vstack([quality[0], quality])

    def raw(self, probe: Batch, samples: Batch) -> NDArray:
        return self.parameters.fusion.evidence(*self.measure(probe, samples)).sum(axis=0)

    def parts(self, probe: Batch, sample: Batch) -> list[Part]:
        alike, quality = self.measure(probe, sample)
        evidence = self.parameters.fusion.evidence(alike, quality)
        return list(map(Part, PARTS, evidence[:, 0].tolist(), quality[:, 0].tolist()))

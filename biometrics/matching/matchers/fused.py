"""The default matcher."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.creases import similarities
from biometrics.matching.fusion import PARTS, TELLING
from biometrics.matching.matcher import Batch, Matcher, Part
from biometrics.matching.template import Template


class Fused(Matcher):
    """Shape, palm creases and finger creases, each weighed by how well it could be read."""

    name = "fused"
    # Creases look more alike under some lights and lenses than under those that were fitted to.
    caution = 1.35

    def prepare(self, templates: Sequence[Template]) -> Batch:
        shapes = self.parameters.shape.embed([template.shape for template in templates])
        return {"shape": shapes} | self.parameters.creases.prepare([t.creases for t in templates])

    def raw(self, probe: Batch, samples: Batch) -> NDArray:
        return self.parameters.fusion.evidence(*self._compare(probe, samples)).sum(axis=0)

    def parts(self, probe: Batch, sample: Batch) -> list[Part]:
        alike, quality = self._compare(probe, sample)
        evidence = self.parameters.fusion.evidence(alike, quality, against=TELLING)
        return list(map(Part, PARTS, evidence[:, 0].tolist(), quality[:, 0].tolist()))

    def _compare(self, probe: Batch, samples: Batch) -> tuple[NDArray, NDArray]:
        """How alike each of PARTS is, and how well it was read in both, as parts × samples."""
        outline = self.parameters.shape.evidence(probe["shape"][0], samples["shape"])
        quality = np.minimum(probe["quality"], samples["quality"]).T
        # An outline can be cut out of paper, so it counts only beside creases.
        backed = quality.any(axis=0)
        return np.vstack([outline, similarities(probe, samples)]), np.vstack([backed, quality])

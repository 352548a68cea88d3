"""The default matcher."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.creases import CreaseModel, similarities
from biometrics.matching.fusion import PARTS, TELLING
from biometrics.matching.matcher import Batch, Matcher, Part
from biometrics.matching.shape import ShapeModel
from biometrics.matching.template import Template


class Fused(Matcher):
    """Shape, palm creases and finger creases, each weighed by how well it could be read."""

    name = "fused"
    # Creases look more alike under some lights and lenses than under those that were fitted to.
    caution = 1.5

    def prepare(self, templates: Sequence[Template]) -> Batch:
        return prepare_parts(templates, self.parameters.shape, self.parameters.creases)

    def raw(self, probe: Batch, samples: Batch) -> NDArray:
        alike, quality = compare_parts(probe, samples, self.parameters.shape)
        return self.parameters.fusion.evidence(alike, quality).sum(axis=0)

    def parts(self, probe: Batch, sample: Batch) -> list[Part]:
        alike, quality = compare_parts(probe, sample, self.parameters.shape)
        evidence = self.parameters.fusion.evidence(alike, quality, against=TELLING)
        return list(map(Part, PARTS, evidence[:, 0].tolist(), quality[:, 0].tolist()))


def prepare_parts(templates: Sequence[Template], shape: ShapeModel, creases: CreaseModel) -> Batch:
    shapes = shape.embed([template.shape for template in templates])
    return {"shape": shapes} | creases.prepare([template.creases for template in templates])


def compare_parts(probe: Batch, samples: Batch, shape: ShapeModel) -> tuple[NDArray, NDArray]:
    """How alike each of PARTS is, and how well it was read in both, as parts × samples."""
    outline = shape.evidence(probe["shape"][0], samples["shape"])
    quality = np.minimum(probe["quality"], samples["quality"]).T
    # An outline can be cut out of paper, so it counts only beside creases.
    backed = quality.any(axis=0)
    return np.vstack([outline, similarities(probe, samples)]), np.vstack([backed, quality])

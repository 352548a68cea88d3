"""Learning parameters from labelled hands."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.calibration import Calibration, Impostors
from biometrics.matching.creases import CreaseModel
from biometrics.matching.fused import Fused
from biometrics.matching.fusion import Fusion
from biometrics.matching.matcher import Progress
from biometrics.matching.parameters import Parameters
from biometrics.matching.registry import MATCHERS
from biometrics.matching.shape import ShapeModel
from biometrics.matching.template import Template


@dataclass(frozen=True)
class Sample:
    template: Template
    person: str
    visit: str
    source: str


def fit(samples: Sequence[Sample]) -> Parameters:
    templates = [s.template for s in samples]
    people = [(s.source, s.person) for s in samples]
    shape = ShapeModel.fit(
        [t.shape for t in templates],
        people,
        [s.visit for s in samples],
        [s.source for s in samples],
    )
    creases = CreaseModel.fit([t.creases for t in templates], np.ones(len(samples)))
    parameters = Parameters(shape, creases, Fusion(np.zeros(6), np.ones(6)), {})
    fused = Fused(parameters)
    batch = fused.prepare(templates[::5])
    alike = [fused.measure(fused.prepare([t]), batch)[0] for t in templates[1::10]]
    parameters = replace(parameters, fusion=Fusion.fit(np.hstack(alike)))
    calibrations = {
        name: Calibration.fit([_impostors(matcher(parameters).raw_pairs(templates), people)])
        for name, matcher in MATCHERS.items()
    }
    return replace(parameters, calibrations=calibrations)


def recalibrate(
    parameters: Parameters,
    templates: Sequence[Template],
    people: Sequence[Hashable],
    progress: Progress | None = None,
) -> Parameters:
    """The same matchers, with scores that hold for these people. `people` owns each template."""
    calibrations = {
        name: parameters.calibrations[name].refit(
            [_impostors(matcher(parameters).raw_pairs(templates, progress), people)]
        )
        for name, matcher in MATCHERS.items()
    }
    return replace(parameters, calibrations=calibrations)


def _impostors(raw: NDArray, people: Sequence[Hashable]) -> Impostors:
    numbers = {person: number for number, person in enumerate(dict.fromkeys(people))}
    owner = np.array([numbers[person] for person in people])
    a, b = np.nonzero((owner[:, None] < owner) & np.isfinite(raw))
    return Impostors(raw[a, b], owner[a] * len(numbers) + owner[b])

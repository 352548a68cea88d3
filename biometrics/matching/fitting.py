"""Learning parameters from labelled hands."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.calibration import Calibration, Impostors
from biometrics.matching.creases import CreaseModel
from biometrics.matching.fused import compare_parts, prepare_parts
from biometrics.matching.fusion import PARTS, Fusion
from biometrics.matching.matcher import Matcher, Progress
from biometrics.matching.parameters import Parameters
from biometrics.matching.registry import MATCHERS
from biometrics.matching.shape import ShapeModel
from biometrics.matching.template import Template

FEWEST_PEOPLE = 12
"""Fewer have too few pairs between them to calibrate a score."""
MOST_TEMPLATES = 1500
"""All pairs of these are compared. Over a million pairs add time and little precision."""
FUSION_TEMPLATES = 300


@dataclass(frozen=True)
class Sample:
    template: Template
    person: str
    visit: str
    """Empty if it isn't known."""
    source: str
    """The data set, within which people are named and compared."""


def fit(samples: Sequence[Sample]) -> Parameters:
    """Learn everything afresh. Raises ValueError if the samples are too few."""
    sources = by_source(samples)
    hands = [(s.source, s.person, s.template.side) for s in samples]
    if max((len({s.person for s in source}) for source in sources), default=0) < FEWEST_PEOPLE:
        raise ValueError(f"One folder must hold usable hands of at least {FEWEST_PEOPLE} people.")
    if not any(pair_kinds(source)[0].any() for source in sources):
        raise ValueError("No hand was scanned on two visits, so nothing shows how hands vary.")
    shape = ShapeModel.fit(
        [s.template.shape for s in samples],
        hands,
        [s.visit for s in samples],
        [s.source for s in samples],
    )
    # Each hand counts once, however often it was scanned.
    scans = Counter(hands)
    weights = np.array([1 / scans[hand] for hand in hands])
    creases = CreaseModel.fit([s.template.creases for s in samples], weights)
    parameters = Parameters(shape, creases, _fit_fusion(sources, shape, creases), {})
    calibrations = {
        name: Calibration.fit(list(_conditions(matcher(parameters), sources)), matcher.caution)
        for name, matcher in MATCHERS.items()
    }
    return replace(parameters, calibrations=calibrations)


def recalibrate(
    parameters: Parameters,
    templates: Sequence[Template],
    people: Sequence[Hashable],
    progress: Progress | None = None,
) -> Parameters:
    """The same matchers, with scores that hold for these people. `people` owns each template.

    Scores follow these people as far as their number can vouch for. Beyond that the old
    calibration goes on, made stricter if they call for it and never more lenient.
    """
    chosen = _spread_over(people, MOST_TEMPLATES)
    templates, people = [templates[at] for at in chosen], [people[at] for at in chosen]
    calibrations = {}
    for step, (name, matcher) in enumerate(MATCHERS.items()):

        def overall(done: int, total: int, step: int = step) -> None:
            if progress:
                progress(step * total + done, len(MATCHERS) * total)

        raw = matcher(parameters).raw_pairs(templates, overall)
        calibrations[name] = parameters.calibrations[name].refit([_impostors(raw, people)])
    return replace(parameters, calibrations=calibrations)


def by_source(samples: Sequence[Sample]) -> list[list[Sample]]:
    names = dict.fromkeys(sample.source for sample in samples)
    return [[sample for sample in samples if sample.source == name] for name in names]


def pair_kinds(source: Sequence[Sample]) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Tables that mark, once each, the genuine pairs across visits and the impostor pairs."""
    person, visit, side = np.array([(s.person, s.visit, s.template.side) for s in source]).T
    counted = np.triu(side[:, None] == side, 1)
    known = visit != ""
    other_visit = (visit[:, None] != visit) & known[:, None] & known
    return counted & (person[:, None] == person) & other_visit, counted & (
        person[:, None] != person
    )


def _fit_fusion(sources: list[list[Sample]], shape: ShapeModel, creases: CreaseModel) -> Fusion:
    genuine, impostors = [], []
    for source in sources:
        # People seen on most visits come first, since they alone give genuine pairs.
        visits = Counter(person for person, _ in {(s.person, s.visit) for s in source})
        source = sorted(source, key=lambda s: (-visits[s.person], s.person))[:FUSION_TEMPLATES]
        batch = prepare_parts([sample.template for sample in source], shape, creases)
        alike = np.zeros((len(PARTS), len(source), len(source)))
        for row in range(len(source)):
            probe = {name: rows[row : row + 1] for name, rows in batch.items()}
            rest = {name: rows[row:] for name, rows in batch.items()}
            alike[:, row, row:] = compare_parts(probe, rest, shape)[0]
        same, different = pair_kinds(source)
        genuine.append(alike[:, same])
        impostors.append(alike[:, different])
    return Fusion.fit(np.hstack(genuine), np.hstack(impostors))


def _conditions(matcher: Matcher, sources: list[list[Sample]]) -> Iterator[Impostors]:
    """Each source's impostors, and where it has a scale, the same again without."""
    for number, source in enumerate(sources):
        source = [source[at] for at in _spread_over([s.person for s in source], MOST_TEMPLATES)]
        versions = [[sample.template for sample in source]]
        if any(template.absolute for template in versions[0]):
            versions.append([template.without_scale() for template in versions[0]])
        for templates in versions:
            raw, pairs = _impostors(matcher.raw_pairs(templates), [s.person for s in source])
            yield Impostors(raw, pairs * len(sources) + number)


def _impostors(raw: NDArray, people: Sequence[Hashable]) -> Impostors:
    numbers = {person: number for number, person in enumerate(dict.fromkeys(people))}
    owner = np.array([numbers[person] for person in people], int)
    a, b = np.nonzero((owner[:, None] < owner) & np.isfinite(raw))
    return Impostors(raw[a, b], owner[a] * len(numbers) + owner[b])


def _spread_over(people: Sequence[Hashable], most: int) -> list[int]:
    """The positions of everyone's first sample, then of their second, up to `most`."""
    seen: Counter[Hashable] = Counter()
    turns = []
    for person in people:
        turns.append(seen[person])
        seen[person] += 1
    return sorted(sorted(range(len(people)), key=turns.__getitem__)[:most])

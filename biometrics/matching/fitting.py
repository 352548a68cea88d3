"""Learning parameters from labelled hands."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.calibration import Calibration, Impostors
from biometrics.matching.creases import CreaseModel
from biometrics.matching.fused import compare_parts, prepare_parts
from biometrics.matching.fusion import PARTS, Fusion
from biometrics.matching.matcher import Matcher, Progress, take
from biometrics.matching.parameters import Parameters
from biometrics.matching.registry import MATCHERS
from biometrics.matching.shape import ShapeModel
from biometrics.matching.template import Template

FEWEST_PEOPLE = 12
"""Fewer have too few pairs between them to calibrate a score."""
MOST_TEMPLATES = 1500
"""All pairs of these are compared. Over a million pairs add time and little precision."""
FUSION_TEMPLATES = 300
FUSION_FOLDS = 4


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
    shape = _fit_shape(samples)
    # Each hand counts once, however often it was scanned, and a small source still has its say.
    scans = Counter(hands)
    sizes = Counter(source for source, *_ in scans)
    weights = np.array([1 / scans[hand] / sizes[hand[0]] ** 0.5 for hand in hands])
    creases = CreaseModel.fit([s.template.creases for s in samples], weights)
    parameters = Parameters(shape, creases, _fit_fusion(samples, shape, creases), {})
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


def folds_of(samples: Sequence[Sample], count: int) -> NDArray[np.int_]:
    """A group for each sample, which keeps a person together and spreads each source evenly."""
    people = sorted({(sample.source, sample.person) for sample in samples})
    fold = {person: at % count for at, person in enumerate(people)}
    return np.array([fold[sample.source, sample.person] for sample in samples])


def _fit_shape(samples: Sequence[Sample]) -> ShapeModel:
    return ShapeModel.fit(
        [s.template.shape for s in samples],
        [(s.person, s.template.side) for s in samples],
        [s.visit for s in samples],
        [s.source for s in samples],
    )


def _fit_fusion(samples: Sequence[Sample], shape: ShapeModel, creases: CreaseModel) -> Fusion:
    # The shape model knows how its own people vary, and would be trusted too much for it.
    folds = folds_of(samples, FUSION_FOLDS)
    unseen = [_fit_shape(list(compress(samples, folds != fold))) for fold in range(FUSION_FOLDS)]
    model_of = {id(sample): unseen[fold] for sample, fold in zip(samples, folds, strict=True)}
    genuine, impostors = [], []
    for source in by_source(samples):
        # People seen on most visits come first, since they alone give genuine pairs.
        visits = Counter(person for person, _ in {(s.person, s.visit) for s in source})
        source = sorted(source, key=lambda s: (-visits[s.person], s.person))[:FUSION_TEMPLATES]
        batch = prepare_parts([sample.template for sample in source], shape, creases)
        same, different = pair_kinds(source)
        for row, sample in enumerate(source):
            alike = compare_parts(take(batch, row, 1), take(batch, row), shape)[0]
            impostors.append(alike[:, different[row, row:]])
            if mates := [mate.template.shape for mate in compress(source, same[row])]:
                model, own = model_of[id(sample)], alike[:, same[row, row:]]
                embedded = model.embed([sample.template.shape, *mates])
                own[PARTS.index("shape")] = model.evidence(embedded[0], embedded[1:])
                genuine.append(own)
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

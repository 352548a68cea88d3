"""Learning parameters from labelled hands."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.calibration import Calibration, Impostors
from biometrics.matching.creases import CreaseModel, similarities
from biometrics.matching.fusion import PARTS, Fusion
from biometrics.matching.matcher import Matcher, Progress, take
from biometrics.matching.parameters import Parameters
from biometrics.matching.registry import MATCHERS
from biometrics.matching.samples import Sample, by_source, pair_kinds, splits, spread_over
from biometrics.matching.shape import ShapeModel
from biometrics.matching.template import Template

FEWEST_PEOPLE = 12
"""Fewer have too few pairs between them to calibrate a score."""
MOST_TEMPLATES = 1500
"""All pairs of these are compared. Over a million pairs add time and little precision."""
FUSION_TEMPLATES = 300

Scorer = Callable[[Sequence[Template]], NDArray[np.float32]]
Unseen = list[tuple[ShapeModel, set[Sample]]]
"""Shape models, each with the samples that it was not fitted to."""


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
    # A shape model tells its own people apart better than new ones, and would be trusted too much.
    unseen = [(_fit_shape(kept), left_out) for kept, left_out in splits(samples)]
    parameters = Parameters(shape, creases, _fit_fusion(sources, unseen, creases), {})
    calibrations = {
        name: Calibration.fit(list(_conditions(kind, parameters, unseen, sources)), kind.caution)
        for name, kind in MATCHERS.items()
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
    chosen = spread_over(people, MOST_TEMPLATES)
    templates, people = [templates[at] for at in chosen], [people[at] for at in chosen]
    calibrations = {}
    for step, (name, matcher) in enumerate(MATCHERS.items()):

        def overall(done: int, total: int, step: int = step) -> None:
            if progress:
                progress(step * total + done, len(MATCHERS) * total)

        raw = matcher(parameters).raw_pairs(templates, overall)
        calibrations[name] = parameters.calibrations[name].refit([_impostors(raw, people)])
    return replace(parameters, calibrations=calibrations)


def left_out_table(
    source: Sequence[Sample], scorers: Iterable[tuple[Scorer, set[Sample]]]
) -> NDArray[np.float32]:
    """Every pair of a source, by a scorer that comes with both among its left-out samples."""
    table = np.zeros((len(source), len(source)), np.float32)
    for score, left_out in scorers:
        rows = [at for at, sample in enumerate(source) if sample in left_out]
        table[np.ix_(rows, rows)] = score([source[at].template for at in rows])
    return table


def _fit_shape(samples: Sequence[Sample]) -> ShapeModel:
    return ShapeModel.fit(
        [s.template.shape for s in samples],
        [(s.person, s.template.side) for s in samples],
        [s.visit for s in samples],
        [s.source for s in samples],
    )


def _fit_fusion(sources: list[list[Sample]], unseen: Unseen, creases: CreaseModel) -> Fusion:
    genuine, impostors = [], []
    for source in sources:
        # People seen on most visits come first, since they alone give genuine pairs.
        visits = Counter(person for person, _ in {(s.person, s.visit) for s in source})
        source = sorted(source, key=lambda s: (-visits[s.person], s.person))[:FUSION_TEMPLATES]
        batch = creases.prepare([sample.template.creases for sample in source])
        alike = np.zeros((len(PARTS), len(source), len(source)))
        alike[0] = left_out_table(source, [(partial(_by_shape, m), out) for m, out in unseen])
        for row in range(len(source)):
            alike[1:, row, row:] = similarities(take(batch, row, 1), take(batch, row))
        same, different = pair_kinds(source)
        genuine.append(alike[:, same])
        impostors.append(alike[:, different])
    return Fusion.fit(np.hstack(genuine), np.hstack(impostors))


def _by_shape(model: ShapeModel, templates: Sequence[Template]) -> NDArray:
    embedded = model.embed([template.shape for template in templates])
    return np.array([model.evidence(row, embedded) for row in embedded])


def _conditions(
    kind: type[Matcher], parameters: Parameters, unseen: Unseen, sources: list[list[Sample]]
) -> Iterator[Impostors]:
    """Each source's impostors, and where it has a scale, the same again without."""
    scorers = [(kind(replace(parameters, shape=m)).raw_pairs, out) for m, out in unseen]
    for number, source in enumerate(sources):
        source = [source[at] for at in spread_over([s.person for s in source], MOST_TEMPLATES)]
        tables = [left_out_table(source, scorers)]
        if any(sample.template.absolute for sample in source):
            unscaled = [(partial(_without_scale, score), out) for score, out in scorers]
            tables.append(left_out_table(source, unscaled))
        for table in tables:
            raw, pairs = _impostors(table, [sample.person for sample in source])
            yield Impostors(raw, pairs * len(sources) + number)


def _without_scale(score: Scorer, templates: Sequence[Template]) -> NDArray:
    return score([template.without_scale() for template in templates])


def _impostors(raw: NDArray, people: Sequence[Hashable]) -> Impostors:
    numbers = {person: number for number, person in enumerate(dict.fromkeys(people))}
    owner = np.array([numbers[person] for person in people], int)
    a, b = np.nonzero((owner[:, None] < owner) & np.isfinite(raw))
    return Impostors(raw[a, b], owner[a] * len(numbers) + owner[b])

"""Running a method through a plan: every comparison and every search, with its outcome."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from biometrics.evaluation.corpus import Progress, within
from biometrics.evaluation.methods import Method, Scores
from biometrics.evaluation.metrics import ranks
from biometrics.evaluation.population import Population
from biometrics.evaluation.protocols import Plan, Round, mates


class Kind(IntEnum):
    """What a comparison counts towards. The first two alone make up FMR, FNMR, EER and DCF."""

    GENUINE = 0
    IMPOSTOR = 1
    STRANGER = 2
    SEARCH_MATE = 3
    SEARCH_OTHER = 4


# Packed, since all pairs of 5,000 images are 12.5 million comparisons.
COMPARISON = np.dtype(
    [
        ("round", "u2"),
        ("kind", "u1"),
        ("probe", "i4"),
        ("claimed", "i4"),
        ("score", "f4"),  # NaN if the probe was refused.
        ("match", "?"),
    ]
)
SEARCH = np.dtype(
    [
        ("probe", "i4"),
        ("rank", "i4"),  # 0 for a stranger.
        ("gallery_size", "i4"),
        ("answered", "?"),  # Whether the best candidate reached the search threshold.
    ]
)


@dataclass(frozen=True)
class Trials:
    rounds: list[Round]
    thresholds: list[NDArray[np.float32]]
    """For each round, those of its enrolled hands."""
    comparisons: NDArray[np.void]
    ranked: NDArray[np.void]
    """Searches for enrolled hands, from which rank-1 and the CMC come."""
    open_searches: NDArray[np.void]
    strangers_are: Kind

    def attempts(self, kind: Kind) -> NDArray[np.void]:
        """Refused probes included."""
        return self.comparisons[self.comparisons["kind"] == kind]

    def scored(self, kind: Kind) -> NDArray[np.void]:
        every = self.comparisons
        return every[(every["kind"] == kind) & ~np.isnan(every["score"])]


def run(method: Method, population: Population, plan: Plan, progress: Progress) -> Trials:
    prepared = 0.9 if method.calibrated else 0.0
    method.prepare(population, within(progress, 0, prepared))
    if plan.closed:
        open_kinds = Kind.SEARCH_MATE, Kind.SEARCH_OTHER, Kind.STRANGER
    else:
        open_kinds = Kind.GENUINE, Kind.SEARCH_OTHER, Kind.IMPOSTOR

    rounds: list[Round] = []
    thresholds = []
    comparisons = [np.empty(0, COMPARISON)]
    ranked, open_searches = [np.empty(0, SEARCH)], [np.empty(0, SEARCH)]
    every = plan.closed + plan.open
    in_rounds = within(progress, prepared, 1)
    for done, each in enumerate(every):
        training = within(in_rounds, done / len(every), (done + 1) / len(every))
        training(0, f"round {done + 1} of {len(every)}")
        if (scores := method.score(each, training)) is None:
            continue
        is_open = done >= len(plan.closed)
        kinds = open_kinds if is_open else (Kind.GENUINE, Kind.IMPOSTOR, Kind.IMPOSTOR)
        comparisons.append(_comparisons(population, each, scores, len(rounds), kinds))
        searches = _searches(population, each, scores)
        if is_open:
            open_searches.append(searches)
        if each.ranked and not (is_open and plan.closed):
            ranked.append(searches[searches["rank"] > 0])
        rounds.append(each)
        thresholds.append(scores.thresholds)
    joined = map(np.concatenate, (comparisons, ranked, open_searches))
    return Trials(rounds, thresholds, next(joined), next(joined), next(joined), open_kinds[2])


def _comparisons(
    population: Population, of: Round, scores: Scores, number: int, kinds: tuple[Kind, Kind, Kind]
) -> NDArray[np.void]:
    """`kinds` are for a probe's own hand, for another's, and for a stranger's probe."""
    own = mates(population, of)
    refused = ~population.usable[of.probes, None]
    rows, columns = np.nonzero(of.counted & (refused | ~np.isnan(scores.table)))
    made = np.empty(len(rows), COMPARISON)
    made["round"] = number
    made["kind"] = np.where(own.any(axis=1), kinds[1], kinds[2])[rows]
    made["kind"][own[rows, columns]] = kinds[0]
    made["probe"] = of.probes[rows]
    made["claimed"] = np.array(list(of.gallery))[columns]
    made["score"] = scores.table[rows, columns]
    made["match"] = made["score"] >= scores.thresholds[columns]
    return made


def _searches(population: Population, of: Round, scores: Scores) -> NDArray[np.void]:
    whole = (of.counted & ~np.isnan(scores.table)).all(axis=1)
    table, own = scores.table[whole], mates(population, of)[whole]
    made = np.empty(len(table), SEARCH)
    made["probe"] = of.probes[whole]
    made["rank"] = np.where(own.any(axis=1), ranks(table, own.argmax(axis=1)), 0)
    made["gallery_size"] = len(of.gallery)
    made["answered"] = table.max(axis=1) >= scores.search_thresholds[table.argmax(axis=1)]
    return made


def by_round(trials: Trials) -> Iterator[tuple[Round, NDArray[np.float32], NDArray[np.void]]]:
    """Each round, with its thresholds and its comparisons."""
    ends = np.bincount(trials.comparisons["round"], minlength=len(trials.rounds)).cumsum()
    parts = np.split(trials.comparisons, ends[:-1])
    return zip(trials.rounds, trials.thresholds, parts, strict=False)

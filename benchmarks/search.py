"""Searching a large gallery: its cost, and what narrowing loses.

Cost is measured among made-up search vectors. They say nothing of accuracy, so the loss is
estimated from how real impostors' closeness falls off.
"""

import resource
import sys
from collections import defaultdict
from itertools import compress, cycle, islice

import numpy as np
from scipy.stats import binom

from benchmarks.unit import median_seconds, report
from biometrics.matching import Fused, Parameters, Template
from biometrics.matching.fitting import fit
from biometrics.matching.samples import Sample, pair_kinds, splits
from biometrics.matching.search import (
    GLANCE,
    LONG_LIST,
    SHORTLIST,
    SKETCHES,
    SearchIndex,
    search_vector,
)
from tests.real_hands.sets import SETS, samples_of

SAMPLES = 4
STAGES = ((GLANCE, LONG_LIST), (SKETCHES, SHORTLIST))
GALLERIES = (10_000, 100_000)
TAIL = 0.02
"""Beyond the closest impostors, this share of them, the tail is taken as exponential."""


def cost(templates: list[Template], size: int) -> None:
    parameters, random = Parameters.shipped(), np.random.default_rng(0)
    vectors = [search_vector([template], parameters) for template in templates]
    index = SearchIndex(parameters)
    for key, vector in enumerate(islice(cycle(vectors), size)):
        index.put(key, vector * random.uniform(0.6, 1.4, len(vector)))
    stored, matcher = [template.to_bytes() for template in templates], Fused(parameters)

    def search(probe: Template) -> None:
        hands = [
            [Template.from_bytes(stored[(key + n) % len(stored)]) for n in range(SAMPLES)]
            for key in index.shortlist(probe, SHORTLIST)
        ]
        matcher.scores(probe, hands)

    work = f"Search of {size:,} × {SAMPLES}, and {SHORTLIST} compared in full"
    report(work, median_seconds(search, templates[::20]), 20)


class Trials:
    """Probes against everyone's samples, their own hand's being those of other visits."""

    def __init__(self) -> None:
        self.first_in_full: list[bool] = []
        self.first_by_vector: list[bool] = []
        # For each of STAGES.
        self.own: list[list[float]] = [[] for _ in STAGES]
        self.strangers: list[list[float]] = [[] for _ in STAGES]

    def add(self, samples: list[Sample], parameters: Parameters, probed: set[str]) -> None:
        hands = defaultdict(list)
        for sample in samples:
            hands[sample.person, sample.template.side].append(sample.template)
        vectors = {hand: search_vector(own[:SAMPLES], parameters) for hand, own in hands.items()}
        same = pair_kinds(samples)[0]
        for sample, is_mate in zip(samples, same | same.T, strict=True):
            mates = [mate.template for mate in compress(samples, is_mate)][:SAMPLES]
            if sample.person not in probed or not mates:
                continue
            others = [hand for hand in hands if hand[0] != sample.person]
            index = SearchIndex(parameters)
            index.put(0, search_vector(mates, parameters))
            # Many copies of each stranger, since in a large gallery one hand moves no average.
            for key, hand in enumerate(others * 20, 1):
                index.put(key, vectors[hand])
            people = [mates, *(hands[hand][:SAMPLES] for hand in others)]
            self.first_in_full.append(
                Fused(parameters).scores(sample.template, people).argmax() == 0
            )
            self.first_by_vector.append(index.shortlist(sample.template, 1) == [0])
            for stage, (sketches, _) in enumerate(STAGES):
                closeness = index.closeness(sample.template, sketches)
                self.own[stage].append(closeness.pop(0))
                self.strangers[stage] += [c for key, c in closeness.items() if key <= len(others)]

    def expected_losses(self, gallery: int) -> float:
        """Of the probes that come first in full, how many either stage would drop."""
        kept = np.ones(len(self.first_in_full))
        for (_, room), own, strangers in zip(STAGES, self.own, self.strangers, strict=True):
            kept *= binom.cdf(
                room - 1, gallery - 1, share_ahead(np.array(own), np.array(strangers))
            )
        return float(self.first_in_full @ (1 - kept))


def share_ahead(own: np.ndarray, strangers: np.ndarray) -> np.ndarray:
    start = np.quantile(strangers, 1 - TAIL)
    tail = TAIL * np.exp((start - own) / (strangers[strangers > start] - start).mean())
    return np.where(own > start, tail, np.mean(strangers >= own[:, None], axis=1))


def main() -> None:
    sets = {name: samples_of(name) for name in SETS}
    for size in GALLERIES:
        cost([sample.template for sample in sets["camera"]], size)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"Most memory held: {peak / (2**20 if sys.platform == 'darwin' else 2**10):.0f} MB")

    trials = {name: Trials() for name in SETS}
    trials["white"].add(sets["white"], Parameters.shipped(), {s.person for s in sets["white"]})
    probed: set[Sample] = set()
    for kept, left_out in splits(sets["flatbed"] + sets["camera"]):
        if not left_out & probed:
            probed |= left_out
            parameters = fit(kept)
            for name in ("flatbed", "camera"):
                trials[name].add(sets[name], parameters, {sample.person for sample in left_out})
    for name, found in trials.items():
        losses = ", ".join(f"{found.expected_losses(n):.2f} among {n:,}" for n in GALLERIES)
        print(
            f"{name}: of {len(found.first_in_full)} probes left out of the fit, "
            f"{sum(found.first_in_full)} come first in full and {sum(found.first_by_vector)} by "
            f"the vector alone. Expected losses: {losses}, "
            f"going by {len(found.strangers[0]):,} impostor comparisons."
        )


if __name__ == "__main__":
    main()

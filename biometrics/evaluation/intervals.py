"""Confidence intervals, bootstrapped over people.

One person's comparisons succeed and fail together, so it is people who are drawn again, not
comparisons. A comparison between two people counts as often as both were drawn, multiplied.
"""

import numpy as np
from numpy.typing import NDArray

from biometrics.evaluation.metrics import Costs, Floats, det_curve, equal_error_index
from biometrics.evaluation.schema import Count, Rate

CONFIDENCE = 0.95
RESAMPLES = 1000
# Past twice this many impostor scores, the highest are kept and the rest are thinned to as many.
KEPT_IMPOSTORS = 25_000

People = NDArray[np.integer]


def unseen_rate(independent: int) -> float:
    """The highest error rate at which so many independent tests might all pass."""
    return 1 - (1 - CONFIDENCE) ** (1 / independent)


class Bootstrap:
    def __init__(self, people: int, seed: int) -> None:
        draws = np.random.default_rng(seed).multinomial(people, [1 / people] * people, RESAMPLES)
        self._people = people
        self._draws = draws.astype(np.float32)

    def rate(
        self, happened: NDArray[np.bool_], person: People, other: People | None = None
    ) -> Rate | None:
        """How often something happened in trials of one person, or of two. None without trials.

        Resampling can't show a kind of person who wasn't there. So the interval reaches at least as
        far as if the share that could go unseen among this many people, or pairs, always failed,
        and as if it never did.
        """
        if not len(happened):
            return None
        trials = self._tally(person, other)
        counts = self._tally(person[happened], None if other is None else other[happened])
        drawn_trials, drawn_counts = self._drawn(trials), self._drawn(counts)
        seen = drawn_trials > 0
        value = float(happened.mean())
        low, high = _ends(drawn_counts[seen] / drawn_trials[seen], value)
        unseen = unseen_rate(_independent(trials))
        return Rate(
            value=value,
            low=round(min(low, value * (1 - unseen)), 8),
            high=round(max(high, value + unseen * (1 - value)), 8),
            counts=[Count(count=int(happened.sum()), of=len(happened))],
        )

    def unseen(self, person: People, other: People | None = None) -> float:
        """The error rate that could go unseen in trials of these people, or pairs of people."""
        return unseen_rate(_independent(self._tally(person, other)))

    def balance(
        self,
        genuine: tuple[NDArray, People],
        impostor: tuple[NDArray, People, People],
        costs: Costs,
    ) -> tuple[Rate, float, Rate]:
        """The EER, its threshold and the minimum DCF, from scores and whose they are."""
        thresholds, fmr, fnmr = det_curve(genuine[0], impostor[0])
        equal, cheapest = equal_error_index(fmr, fnmr), int(costs.of(fmr, fnmr).argmin())
        drawn_eer, drawn_dcf = self._drawn_balance(genuine, impostor, costs)
        unseen_fmr = self.unseen(*impostor[1:])
        unseen_fnmr = self.unseen(genuine[1])

        def at(index: int, weights: Costs, drawn: Floats) -> Rate:
            value = float(weights.of(fmr[index], fnmr[index]))
            low, high = _ends(drawn, value)
            worst = weights.of(
                fmr[index] + unseen_fmr * (1 - fmr[index]),
                fnmr[index] + unseen_fnmr * (1 - fnmr[index]),
            )
            sizes = len(impostor[0]), len(genuine[0])
            return Rate(
                value=value,
                low=round(low, 8),
                high=round(max(high, float(worst)), 8),
                counts=[
                    Count(count=round(rate[index] * size), of=size)
                    for rate, size in zip((fmr, fnmr), sizes, strict=True)
                ],
            )

        threshold = thresholds[min(equal, len(thresholds) - 2)]  # The last is infinite.
        return at(equal, Costs(), drawn_eer), float(threshold), at(cheapest, costs, drawn_dcf)

    def _drawn_balance(
        self,
        genuine: tuple[NDArray, People],
        impostor: tuple[NDArray, People, People],
        costs: Costs,
    ) -> tuple[Floats, Floats]:
        kept, stands_for = _thinned(impostor[0])
        order = np.argsort(genuine[0], kind="stable")
        own_scores, owner = genuine[0][order], genuine[1][order]
        other_scores, prober, claimed = (column[kept] for column in impostor)
        # Between two genuine scores FNMR stands still, so only the steps on either side matter.
        thresholds = np.union1d(own_scores, np.nextafter(own_scores, np.inf))
        below_own = np.searchsorted(own_scores, thresholds)
        below_other = np.searchsorted(other_scores, thresholds)
        eer, dcf = [], []
        for draw in self._draws:
            own = np.append(0, draw[owner].cumsum(dtype=float))
            others = np.append(0, (draw[prober] * draw[claimed] * stands_for).cumsum())
            if own[-1] and others[-1]:
                fmr, fnmr = 1 - others[below_other] / others[-1], own[below_own] / own[-1]
                at = equal_error_index(fmr, fnmr)
                eer.append((fmr[at] + fnmr[at]) / 2)
                dcf.append(costs.of(fmr, fnmr).min())
        return np.array(eer), np.array(dcf)

    def _tally(self, person: People, other: People | None = None) -> NDArray[np.float32]:
        """How many trials each person has, or each ordered pair of people."""
        if other is None:
            return np.bincount(person, minlength=self._people).astype(np.float32)
        cells = np.bincount(person.astype(int) * self._people + other, minlength=self._people**2)
        return cells.astype(np.float32).reshape(self._people, self._people)

    def _drawn(self, tally: NDArray[np.float32]) -> Floats:
        weighed = (self._draws @ tally).astype(float)
        return weighed if tally.ndim == 1 else (weighed * self._draws).sum(axis=1)


def _independent(tally: NDArray[np.float32]) -> int:
    """How many people, or unordered pairs of people, have any trial."""
    return int(np.count_nonzero(tally if tally.ndim == 1 else np.triu(tally + tally.T)))


def _ends(drawn: Floats, value: float) -> tuple[float, float]:
    low, high = np.quantile(drawn, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return min(float(low), value), max(float(high), value)


def _thinned(scores: NDArray) -> tuple[NDArray[np.intp], Floats]:
    """Positions of scores in rising order, and how many scores each stands for."""
    order = np.argsort(scores, kind="stable")
    rest = len(order) - KEPT_IMPOSTORS
    if rest <= KEPT_IMPOSTORS:
        return order, np.ones(len(order))
    spaced = order[((np.arange(KEPT_IMPOSTORS) + 0.5) * rest / KEPT_IMPOSTORS).astype(int)]
    return np.append(spaced, order[rest:]), np.repeat([rest / KEPT_IMPOSTORS, 1], KEPT_IMPOSTORS)

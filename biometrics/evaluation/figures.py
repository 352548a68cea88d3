"""One method's figures, from its trials."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from biometrics.documents.axes import round_step
from biometrics.evaluation.datasets import Label
from biometrics.evaluation.intervals import Bootstrap
from biometrics.evaluation.methods import Method
from biometrics.evaluation.metrics import Costs, cmc, det_curve, error_rates
from biometrics.evaluation.population import Population
from biometrics.evaluation.schema import (
    SMALLEST_GROUP,
    Count,
    GroupRates,
    MethodFigures,
    Rate,
    SubjectScores,
    Sweep,
)
from biometrics.evaluation.trials import Kind, Trials

AGE_BANDS = {30: "under 30", 45: "30 to 44", 60: "45 to 59", math.inf: "60 and over"}
CMC_RANKS = 20
SWEEP_STEPS = 200
DET_POINTS = 150

Comparisons = NDArray[np.void]


def _age_band(label: Label) -> str:
    age = label.age
    return "" if age is None else next(band for end, band in AGE_BANDS.items() if age < end)


ATTRIBUTES: dict[str, Callable[[Label], str]] = {
    "sex": lambda label: label.sex,
    "age": _age_band,
    "group": lambda label: label.group,
}


class Figures:
    def __init__(self, population: Population, costs: Costs, seed: int) -> None:
        self._population = population
        self._costs = costs
        self._bootstrap = Bootstrap(len(population.subjects), seed)

    def of(self, method: Method, trials: Trials) -> MethodFigures | None:
        """None if the method made no genuine or no impostor comparison."""
        person, owner = self._population.person, self._population.owner
        genuine, impostor = trials.scored(Kind.GENUINE), trials.scored(Kind.IMPOSTOR)
        if not (len(genuine) and len(impostor)):
            return None
        people, pairs = (
            person[genuine["probe"]],
            (person[impostor["probe"]], owner[impostor["claimed"]]),
        )
        unseen = self._bootstrap.unseen(*pairs), self._bootstrap.unseen(people)
        eer, eer_threshold, minimum_dcf = self._bootstrap.balance(
            (genuine["score"], people), (impostor["score"], *pairs), self._costs
        )
        threshold = float(np.median(np.concatenate(trials.thresholds)))
        ranked, searches = trials.ranked, trials.open_searches
        strangers, sought = searches[searches["rank"] == 0], searches[searches["rank"] > 0]
        gallery_size = int(ranked["gallery_size"].max(initial=0))
        return MethodFigures(
            name=method.name,
            title=method.title,
            calibrated=method.calibrated,
            threshold=threshold,
            eer=eer,
            eer_threshold=eer_threshold,
            minimum_dcf=minimum_dcf,
            fmr=self._accepted(impostor),
            fnmr=self._rejected(genuine),
            far=self._accepted(trials.attempts(Kind.IMPOSTOR)),
            frr=self._rejected(trials.attempts(Kind.GENUINE)),
            stranger_fmr=self._accepted(trials.scored(trials.strangers_are)),
            rank_1=self._share(ranked, ranked["rank"] == 1),
            rank_5=self._share(ranked, ranked["rank"] <= 5) if gallery_size > 5 else None,
            fpir=self._share(strangers, strangers["answered"]),
            fnir=self._share(sought, ~sought["answered"] | (sought["rank"] > 1)),
            gallery_size=gallery_size,
            open_gallery_size=int(searches["gallery_size"].max(initial=0)),
            cmc=cmc(ranked["rank"], gallery_size)[:CMC_RANKS].tolist() if len(ranked) else [],
            det=_det(genuine["score"], impostor["score"]),
            sweep=_sweep(genuine["score"], impostor["score"], threshold, unseen),
            subjects=sorted(self._subjects(genuine, impostor), key=lambda hand: not hand["weak"]),
            groups=list(self._groups(genuine, impostor)),
        )

    def _share(self, trials: NDArray[np.void], happened: NDArray[np.bool_]) -> Rate | None:
        return self._bootstrap.rate(happened, self._population.person[trials["probe"]])

    def _rejected(self, genuine: Comparisons) -> Rate | None:
        return self._share(genuine, ~genuine["match"])

    def _accepted(self, impostor: Comparisons) -> Rate | None:
        person, owner = self._population.person, self._population.owner
        return self._bootstrap.rate(
            impostor["match"], person[impostor["probe"]], owner[impostor["claimed"]]
        )

    def _subjects(self, genuine: Comparisons, impostor: Comparisons) -> Iterator[SubjectScores]:
        """Weakest first: by the gap between a hand's own lowest score and others' highest."""
        hands = [
            (identity, own, others)
            for identity, (own, others) in enumerate(
                zip(self._by_claim(genuine), self._by_claim(impostor), strict=True)
            )
            if len(own) and len(others)
        ]
        hands.sort(key=lambda hand: hand[1]["score"].min() - hand[2]["score"].max())
        for identity, own, others in hands:
            yield SubjectScores(
                subject=self._population.name(identity),
                weak=bool(
                    own["score"].min() <= others["score"].max()
                    or not own["match"].all()
                    or others["match"].any()
                ),
                genuine=_short(np.quantile(own["score"], [0, 0.5, 1])),
                impostor=_short(np.quantile(others["score"], [0.5, 1])),
                false_non_matches=Count(count=int((~own["match"]).sum()), of=len(own)),
                false_matches=Count(count=int(others["match"].sum()), of=len(others)),
            )

    def _by_claim(self, comparisons: Comparisons) -> list[Comparisons]:
        sizes = np.bincount(comparisons["claimed"], minlength=len(self._population.identities))
        return np.split(comparisons[np.argsort(comparisons["claimed"])], sizes.cumsum()[:-1])

    def _groups(self, genuine: Comparisons, impostor: Comparisons) -> Iterator[GroupRates]:
        """By the person who presents the hand."""
        population = self._population
        for attribute, read in ATTRIBUTES.items():
            values = np.array([read(sample.label) for sample in population.samples])
            order = list(AGE_BANDS.values()) if attribute == "age" else sorted(set(values.tolist()))
            for value in filter(None, order):
                member = values == value
                own = genuine[member[genuine["probe"]]]
                people = len(np.unique(population.person[own["probe"]]))
                if people >= SMALLEST_GROUP:
                    yield GroupRates(
                        attribute=attribute,
                        value=value,
                        people=people,
                        fnmr=self._rejected(own),
                        fmr=self._accepted(impostor[member[impostor["probe"]]]),
                    )


def _short(values: NDArray) -> list[float]:
    return [float(f"{value:.6g}") for value in values]


def _det(genuine: NDArray, impostor: NDArray) -> list[list[float]]:
    """Both ends of the step at each of some evenly spaced logarithms of either rate."""
    _, fmr, fnmr = det_curve(genuine, impostor)
    by_fmr = np.searchsorted(-fmr, -np.geomspace(0.5 / len(impostor), 1, DET_POINTS // 2))
    by_fnmr = np.searchsorted(fnmr, np.geomspace(0.5 / len(genuine), 1, DET_POINTS // 2))
    steps = np.append(by_fmr, by_fnmr)
    kept = np.unique(np.append(steps, steps - 1).clip(0, len(fmr) - 1))
    return [_short(point) for point in np.column_stack([fmr[kept], fnmr[kept]])]


def _sweep(
    genuine: NDArray, impostor: NDArray, threshold: float, unseen: tuple[float, float]
) -> Sweep:
    # Very unlike hands, and very alike ones, have long tails that would squeeze the rest together.
    lowest = min(float(np.quantile(impostor, 0.02)), float(genuine.min()), threshold)
    highest = max(float(impostor.max()), float(np.median(genuine)), threshold)
    step = round_step((highest - lowest) / SWEEP_STEPS)
    steps = np.arange(math.floor(lowest / step), math.floor(highest / step) + 2)
    thresholds, fmr, fnmr = error_rates(genuine, impostor, (steps * step).round(12))
    return Sweep(
        thresholds=thresholds.tolist(),
        false_matches=np.rint(fmr * len(impostor)).astype(int).tolist(),
        false_non_matches=np.rint(fnmr * len(genuine)).astype(int).tolist(),
        impostor=len(impostor),
        genuine=len(genuine),
        unseen_fmr=unseen[0],
        unseen_fnmr=unseen[1],
    )

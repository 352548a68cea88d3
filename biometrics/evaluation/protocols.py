"""Which images enrol, which are tested, and who stays a stranger.

A protocol turns a population into rounds. A method sees only a round's gallery before it scores
that round's probes. Left and right hands are in separate rounds.
"""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from biometrics.evaluation.population import UNKNOWN_VISIT, Population

STRANGER_FOLDS = 3


class Split(NamedTuple):
    references: list[int]
    probes: list[int]
    """Refused images among them are attempts that failed to acquire."""


Splitter = Callable[[Population, list[int], int], list[Split]]
"""The ways in which one hand's images are divided, given n. No way means too few images."""


def _usable(population: Population, images: list[int]) -> list[int]:
    return [image for image in images if population.usable[image]]


def _refused_last(population: Population, images: list[int]) -> list[int]:
    return sorted(images, key=lambda image: not population.usable[image])


def _each_left_out(population: Population, images: list[int], n: int) -> list[Split]:
    usable = _usable(population, images)
    splits = [
        Split([other for other in usable if other != image], [image])
        for image in _refused_last(population, images)
    ]
    return [split for split in splits if split.references]


def _first_n(population: Population, images: list[int], n: int) -> list[Split]:
    references = _usable(population, images)[:n]
    if len(references) < n or references[-1] == images[-1]:
        return []
    return [Split(references, [image for image in images if image > references[-1]])]


def _first_one(population: Population, images: list[int], n: int) -> list[Split]:
    first, *rest = _refused_last(population, images)
    return [Split([first], rest)] if rest and population.usable[first] else []


def _up_to_n(population: Population, images: list[int], n: int) -> list[Split]:
    return _first_n(population, images, max(1, min(n, len(_usable(population, images)) - 1)))


def _first_visit(population: Population, images: list[int], n: int) -> list[Split]:
    visit = population.visit
    dated = [image for image in _usable(population, images) if visit[image] != UNKNOWN_VISIT]
    if not dated:
        return []
    first = visit[dated[0]]
    later = [image for image in images if visit[image] > first]
    return [Split([image for image in dated if visit[image] == first], later)] if later else []


@dataclass(frozen=True)
class Protocol:
    title: str
    description: str
    needs: str
    """What a hand must have in order to be tested against itself."""
    split: Splitter


PROTOCOLS = {
    "leave-one-out": Protocol(
        "Leave one out",
        "Each image is tested in turn. Round k leaves out the k-th image of every hand, and "
        "enrols all the others.",
        "two images",
        _each_left_out,
    ),
    "train-n": Protocol(
        "Train n, test the rest",
        "The first {n} usable images of each hand enrol it, and its later ones are tested.",
        "{n} usable images and a later one",
        _first_n,
    ),
    "across-visits": Protocol(
        "Across visits",
        "Each hand is enrolled from its first visit, and tested with the images of later visits.",
        "images from two visits",
        _first_visit,
    ),
    "all-pairs": Protocol(
        "All pairs",
        "Every image is compared once with every other. Where hands came on several visits, two "
        "images of one hand count only if their visits differ. A method that learns is trained "
        "on one image of each hand at a time, and pairs of two such images are left out for it.",
        "two images",
        _first_one,
    ),
    "open-set": Protocol(
        "Open set",
        "A third of the people at a time are strangers. The others are enrolled from their first "
        "{n} usable images (fewer if that leaves none to test). Every impostor is a stranger.",
        "two images",
        _up_to_n,
    ),
}


@dataclass(frozen=True)
class Round:
    gallery: dict[int, list[int]]
    """For each enrolled identity, its reference images."""
    probes: NDArray[np.int32]
    counted: NDArray[np.bool_]
    """Probes × gallery: which comparisons are made."""
    ranked: bool = True
    """Whether the gallery is whole, so that a probe's rank in it means something."""


@dataclass(frozen=True)
class Plan:
    closed: list[Round]
    """Rounds in which everyone tested is enrolled. The open-set protocol has none."""
    open: list[Round]
    """Rounds with strangers. Each person is a stranger once, and searched for once."""
    too_few: list[int]
    """Identities that couldn't be tested against themselves. They still serve as strangers."""
    references_needed: int


def plan(
    population: Population, name: str, n: int, seed: int, only: Collection[str] | None = None
) -> Plan:
    """Lay out a protocol. If `only` names some subjects, the others are never enrolled."""
    splits = {
        at: ways
        for at, hand in enumerate(population.identities)
        if only is None or population.subjects[hand.person] in only
        if (ways := PROTOCOLS[name].split(population, hand.images, n))
    }
    fold = _folds(population, splits, seed)
    closed: list[Round] = []
    with_strangers: list[Round] = []
    for side in ("right", "left"):
        hands = [at for at, hand in enumerate(population.identities) if hand.side == side]
        tested = {at: splits[at] for at in hands if at in splits}
        if name == "all-pairs":
            closed += _pair_rounds(population, hands)
        elif name != "open-set":
            closed += _closed_rounds(population, tested)
        with_strangers += _open_rounds(population, hands, tested, fold)
    if name == "all-pairs":
        _keep_to_other_visits(population, closed + with_strangers)
    too_few = [at for at in range(len(population.identities)) if at not in splits]
    return Plan(closed, with_strangers, too_few, n if name == "train-n" else 1)


def _round(gallery: dict[int, list[int]], probes: list[int], ranked: bool = True) -> Round:
    counted = np.ones((len(probes), len(gallery)), bool)
    return Round(gallery, np.array(probes, np.int32), counted, ranked)


def _closed_rounds(population: Population, splits: dict[int, list[Split]]) -> Iterator[Round]:
    for k in range(max(map(len, splits.values()), default=0)):
        now = {
            at: ways[k]
            if k < len(ways)
            else Split(_usable(population, population.identities[at].images), [])
            for at, ways in splits.items()
        }
        probes = [probe for split in now.values() for probe in split.probes]
        yield _round({at: split.references for at, split in now.items()}, probes)


def _pair_rounds(population: Population, hands: list[int]) -> Iterator[Round]:
    """Round k enrols each hand's k-th image, and tests every image that hasn't yet met it."""
    images = {at: _refused_last(population, population.identities[at].images) for at in hands}
    for k in range(max(map(len, images.values()), default=0)):
        gallery = {at: kth for at in hands if (kth := _usable(population, images[at][k : k + 1]))}
        refused = [i for at in hands for i in images[at][:k] if not population.usable[i]]
        probes = [image for at in hands for image in images[at][k:]] + refused
        if gallery:
            pairs = _round(gallery, probes, ranked=k == 0)
            references = np.array([kth[0] for kth in gallery.values()])
            enrolled = np.isin(pairs.probes, references)
            pairs.counted[enrolled] = pairs.probes[enrolled, None] > references
            yield pairs


def _keep_to_other_visits(population: Population, rounds: list[Round]) -> None:
    """Two images of one sitting are more alike than any that recognition will meet."""
    visit = population.visit
    if not any(len(set(visit[h.images]) - {UNKNOWN_VISIT}) > 1 for h in population.identities):
        return
    for each in rounds:
        enrolled = visit[[references[0] for references in each.gallery.values()]]
        tested = visit[each.probes, None]
        apart = (tested != enrolled) & (np.minimum(tested, enrolled) != UNKNOWN_VISIT)
        each.counted[mates(population, each) & ~apart] = False


def _folds(population: Population, tested: Collection[int], seed: int) -> NDArray[np.int64]:
    """Each person's fold. Those who can be enrolled are dealt first, and so evenly."""
    enrolled = np.unique(population.owner[list(tested)])
    others = np.setdiff1d(np.arange(len(population.subjects)), enrolled)
    order = np.append(np.random.default_rng(seed).permutation(enrolled), others)
    return np.argsort(order) % STRANGER_FOLDS


def _open_rounds(
    population: Population, hands: list[int], splits: dict[int, list[Split]], fold: NDArray
) -> Iterator[Round]:
    fold_of = fold[population.owner]
    for away in range(STRANGER_FOLDS):
        gallery = {at: ways[0].references for at, ways in splits.items() if fold_of[at] != away}
        sought = [at for at in gallery if fold_of[at] == (away + 1) % STRANGER_FOLDS]
        strangers = [population.identities[at] for at in hands if fold_of[at] == away]
        probes = [probe for at in sought for probe in splits[at][0].probes]
        probes += [image for stranger in strangers for image in stranger.images]
        if gallery and probes:
            yield _round(gallery, probes)


def mates(population: Population, of: Round) -> NDArray[np.bool_]:
    """Probes × gallery: where a probe meets its own hand."""
    return population.identity[of.probes, None] == np.array(list(of.gallery))

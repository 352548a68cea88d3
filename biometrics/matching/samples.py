"""Labelled templates: which pairs of them count, and how to leave people out."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from biometrics.matching.template import Template

FOLDS = 6

Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Sample:
    template: Template
    person: str
    visit: str
    """Empty if it isn't known."""
    source: str
    """The data set, within which people are named and compared."""


def by_source(samples: Sequence[Sample]) -> list[list[Sample]]:
    names = dict.fromkeys(sample.source for sample in samples)
    return [[sample for sample in samples if sample.source == name] for name in names]


def pair_kinds(source: Sequence[Sample]) -> tuple[Flags, Flags]:
    """Tables that mark, once each, the genuine pairs across visits and the impostor pairs."""
    person, visit, side = np.array([(s.person, s.visit, s.template.side) for s in source]).T
    counted = np.triu(side[:, None] == side, 1)
    known = visit != ""
    other_visit = (visit[:, None] != visit) & known[:, None] & known
    same_person = person[:, None] == person
    return counted & same_person & other_visit, counted & ~same_person


def splits(samples: Sequence[Sample]) -> Iterator[tuple[list[Sample], set[Sample]]]:
    """Samples to fit to, and those left out. Every two people are left out together in some split.

    People are dealt into FOLDS groups, each source evenly, and the groups are left out in twos.
    """
    people = sorted({(sample.source, sample.person) for sample in samples})
    fold = {person: at % FOLDS for at, person in enumerate(people)}
    for two in combinations(range(FOLDS), 2):
        left_out = {sample for sample in samples if fold[sample.source, sample.person] in two}
        yield [sample for sample in samples if sample not in left_out], left_out


def spread_over(people: Sequence[Hashable], most: int) -> list[int]:
    """The positions of everyone's first sample, then of their second, up to `most`."""
    seen: Counter[Hashable] = Counter()
    turns = []
    for person in people:
        turns.append(seen[person])
        seen[person] += 1
    return sorted(sorted(range(len(people)), key=turns.__getitem__)[:most])

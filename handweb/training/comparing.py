"""Two versions side by side, on people whom neither was calibrated on."""

from collections.abc import Callable, Sequence
from typing import TypedDict

import numpy as np

from biometrics.evaluation.intervals import Bootstrap
from biometrics.evaluation.schema import Rate
from biometrics.matching import MATCHERS, best_of
from handweb.audit.log import record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.gallery.models import Change
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue
from handweb.policy.models import Policy
from handweb.training import selection
from handweb.training.models import Comparison, ModelVersion
from handweb.training.versions import parameters_of, require_usable

MOST_HANDS = 150
# A small site sees no false match at its threshold under any fit. At these scores, which promise
# at most one in 10 and one in 100, it does, and they show whether a calibration keeps its word.
CHECKED_SCORES = (10.0, 20.0)


class Figure(TypedDict):
    method: str
    error: str
    """`false_match` or `false_non_match`."""
    threshold: float
    first: Rate
    second: Rate


def compare(first: ModelVersion | None, second: ModelVersion | None, actor: str) -> Comparison:
    """Start a comparison, unless these two already have one that still holds."""
    if first == second:
        raise Refused("same_version", "Choose two different versions.", 400)
    with exclusive():
        comparison = fresh_comparison(require_usable(first), require_usable(second))
        same = Comparison.objects.filter(
            first=first, second=second, threshold=comparison.threshold, revision=comparison.revision
        )
        if known := (same.filter(finished=True) | same.filter(job__state__in=Job.ACTIVE)).first():
            return known
        comparison.save()
        comparison.job = enqueue("compare_versions", comparison.pk, actor=actor)
        comparison.save(update_fields=["job"])
        record(actor, "versions.compared", comparison=comparison.pk)
    return comparison


def fresh_comparison(first: ModelVersion | None, second: ModelVersion | None) -> Comparison:
    threshold = Policy.current().threshold
    return Comparison(first=first, second=second, threshold=threshold, revision=Change.revision())


def fill_in(comparison: Comparison, progress: Callable[[float], None]) -> None:
    """Work out the figures, without saving them. Too few people leave them empty."""
    versions = comparison.first, comparison.second
    seen = set().union(*(version.calibrated_on() for version in versions if version))
    hands = selection.with_templates(selection.pick_hands(MOST_HANDS, without=seen))
    claims = Claims(hands)
    comparison.finished, comparison.people = True, claims.people
    comparison.synthetic = selection.any_synthetic([hand.member for hand in hands])
    if not (claims.genuine.any() and claims.impostor.any()):
        return

    fits = [parameters_of(version) for version in versions]
    distinct = {(name, fit.checksum): fit for name in MATCHERS for fit in fits}
    scores: dict[tuple[str, str], np.ndarray] = {}
    for (name, checksum), fit in distinct.items():
        pairs = MATCHERS[name](fit).pair_scores(
            claims.templates, lambda done, of: progress((len(scores) + done / of) / len(distinct))
        )
        scores[name, checksum] = claims.scores(pairs)

    asked = [("false_non_match", comparison.threshold), ("false_match", comparison.threshold)]
    asked += [("false_match", at) for at in CHECKED_SCORES[::-1] if at != comparison.threshold]
    comparison.figures = [
        Figure(
            method=name,
            error=error,
            threshold=at,
            first=claims.rate(error, scores[name, fits[0].checksum] >= at),
            second=claims.rate(error, scores[name, fits[1].checksum] >= at),
        )
        for name in MATCHERS
        for error, at in asked
    ]


class Claims:
    """Each scan claims to be each hand of its side; its own is left with its other scans."""

    def __init__(self, hands: Sequence[selection.Measured]) -> None:
        self.templates = [template for hand in hands for template in hand.templates]
        counts = np.array([len(hand.templates) for hand in hands], int)
        people, self._owner = np.unique(
            [str(hand.member.subject_id) for hand in hands], return_inverse=True
        )
        self.people = len(people)
        self._hand = np.repeat(np.arange(len(hands)), counts)
        sides = np.array([hand.member.side for hand in hands])
        own = self._hand[:, None] == np.arange(len(hands))
        self.genuine = own & (counts > 1)
        self.impostor = ~own & (sides[self._hand, None] == sides)

    def scores(self, pairs: np.ndarray) -> np.ndarray:
        """Scans × hands, from the scores of all pairs of scans."""
        table = np.empty(self.genuine.shape)
        for hand in range(self.genuine.shape[-1]):
            own = np.flatnonzero(self._hand == hand)
            table[:, hand] = best_of(pairs[:, own])
            table[own, hand] = [best_of(pairs[scan, own[own != scan]]) for scan in own]
        return table

    def rate(self, error: str, matched: np.ndarray) -> Rate:
        bootstrap, person = Bootstrap(self.people, seed=0), self._owner[self._hand]
        if error == "false_match":
            scans, hands = np.nonzero(self.impostor)
            rate = bootstrap.rate(matched[scans, hands], person[scans], self._owner[hands])
        else:
            scans, hands = np.nonzero(self.genuine)
            rate = bootstrap.rate(~matched[scans, hands], person[scans])
        assert rate is not None
        return rate

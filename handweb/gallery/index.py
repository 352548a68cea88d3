"""This process's copy of the search index, and searching the gallery with it."""

import threading
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from uuid import UUID

import numpy as np
from django.db.models import QuerySet

from biometrics.matching import Parameters, Template
from biometrics.matching.matcher import Matcher
from biometrics.matching.search import SHORTLIST, SearchIndex
from handweb.gallery.hands import current_version, templates_of
from handweb.gallery.models import Change, EnrolledHand
from handweb.subjects.models import Group
from handweb.vault.models import unseal_with

# Past this many changes, one pass over the table is quicker than looking each up.
MANY_CHANGES = 10_000
# A brief search fits the short list to the gallery. Its share is still five times the usual one's
# at 100,000 hands, and in galleries of up to 73 real hands the owner has always come first.
BRIEF_LEAST, BRIEF_ONE_IN = 5, 200


class GalleryIndex:
    """Loaded from stored vectors, never from images, and kept current by the log of changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._vectors = SearchIndex(Parameters.shipped())
        self.revision: int | None = None
        self.outdated: set[int] = set()

    def __len__(self) -> int:
        return len(self._vectors)

    def catch_up(self) -> None:
        with self._lock:
            # Read first: a change that lands meanwhile is then applied again, never missed.
            latest = Change.revision()
            if self.revision is None or latest - self.revision > MANY_CHANGES:
                self._vectors, self.outdated = SearchIndex(Parameters.shipped()), set()
                self._load(EnrolledHand.objects.all())
            elif latest != self.revision:
                changed = changed_since(self.revision)
                for hand_id in changed:
                    self._vectors.remove(hand_id)
                self.outdated -= changed
                self._load(EnrolledHand.objects.filter(pk__in=changed))
            self.revision = latest

    def _load(self, hands: QuerySet[EnrolledHand]) -> None:
        rows = hands.values_list("pk", "version", "wrapped_key", "sealed_vector")
        for hand_id, version, wrapped_key, sealed in rows.iterator():
            if version == current_version():
                self._vectors.put(hand_id, np.frombuffer(unseal_with(wrapped_key, sealed), "<f4"))
            elif version:
                self.outdated.add(hand_id)

    def shortlist(self, probe: Template, size: int, among: Collection[int] | None) -> list[int]:
        with self._lock:
            return self._vectors.shortlist(probe, size, among)


@cache
def gallery_index() -> GalleryIndex:
    return GalleryIndex()


def changed_since(revision: int) -> set[int]:
    """The ids of the hands that were enrolled, changed or removed after a revision."""
    return set(Change.objects.filter(pk__gt=revision).values_list("hand_id", flat=True))


@dataclass(frozen=True)
class Reference:
    """An enrolled hand, ready to be compared with."""

    hand_id: int
    subject_id: UUID
    samples: list[Template]


@dataclass(frozen=True)
class Hit(Reference):
    score: float


@dataclass(frozen=True)
class Search:
    hits: list[Hit]
    """Best first. They may include subjects who are suspended or whose consent has lapsed."""
    gallery_size: int
    revision: int
    is_complete: bool
    """False while some of the hands wait to be rebuilt, and so couldn't be compared."""


def search(
    probe: Template, matcher: Matcher, group: Group | None = None, *, briefly: bool = False
) -> Search:
    """Narrow the gallery by its vectors, then compare the short list in full."""
    index = gallery_index()
    index.catch_up()
    revision, size, outdated, among = index.revision or 0, len(index), index.outdated, None
    if group:
        members = EnrolledHand.objects.filter(subject__groups=group).order_by()
        among = set(members.values_list("pk", flat=True))
        size, outdated = len(among), outdated & among
    length = min(max(BRIEF_LEAST, size // BRIEF_ONE_IN), SHORTLIST) if briefly else SHORTLIST
    shortlist = EnrolledHand.objects.filter(pk__in=index.shortlist(probe, length, among))
    hits = compare(probe, matcher, shortlist)
    return Search(hits, size, revision, is_complete=not outdated)


def compare(probe: Template, matcher: Matcher, hands: QuerySet[EnrolledHand]) -> list[Hit]:
    """Score a probe against those of some hands that are of its side, best first."""
    return ranked(probe, matcher, references(hands.filter(side=probe.side.value)))


def references(hands: QuerySet[EnrolledHand]) -> list[Reference]:
    owners = dict(hands.values_list("pk", "subject"))
    return [Reference(hand, owners[hand], own) for hand, own in templates_of(owners).items()]


def ranked(probe: Template, matcher: Matcher, among: list[Reference]) -> list[Hit]:
    among = [each for each in among if each.samples[0].side == probe.side]
    scores = matcher.scores(probe, [each.samples for each in among]) if among else ()
    hits = [
        Hit(each.hand_id, each.subject_id, each.samples, float(score))
        for each, score in zip(among, scores, strict=True)
    ]
    return sorted(hits, key=lambda hit: -hit.score)

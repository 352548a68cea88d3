"""Which of the gallery's hands a retraining or a comparison works on."""

import hashlib
import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple
from uuid import UUID

from biometrics.matching import Template
from handweb.gallery.hands import current_version, usable_samples
from handweb.gallery.models import EnrolledHand, StoredTemplate
from handweb.subjects.models import Subject
from handweb.training.models import Member

# The one-per-class network's time grows with the square of the hands. Here it takes minutes.
MOST_HANDS = 500
MOST_SCANS = 5
LEFT_OUT_SHARE = 1 / 3
# Their 45 pairs are about the fewest that say anything about a false match rate.
FEWEST_TO_CALIBRATE = 10


class Measured(NamedTuple):
    member: Member
    templates: list[Template]


def pick_hands(most: int, without: Collection[UUID] = ()) -> list[Member]:
    """Unsaved members: the hands used most recently, each with its latest scans."""
    allowed = Subject.objects.recognisable().exclude(pk__in=without)
    hands = EnrolledHand.objects.filter(subject__in=allowed, version=current_version())
    recent = list(
        hands.order_by("-subject__last_used_at", "pk").values_list("pk", flat=True)[:most]
    )
    samples = usable_samples().filter(hand__in=recent).order_by("hand", "pk")
    scans = defaultdict(list)
    for subject_id, side, scan_id in samples.values_list("hand__subject", "hand__side", "scan"):
        scans[subject_id, side].append(str(scan_id))
    return [
        Member(subject_id=subject_id, side=side, scans=ids[-MOST_SCANS:])
        for (subject_id, side), ids in scans.items()
    ]


def choose_calibration_people(members: Sequence[Member], seed: int) -> None:
    """Mark all but a third of the people, or nobody if they are too few.

    Those whom an earlier refit saw come first, so that the rest stay unseen by every version, and
    any two can be compared on them.
    """
    people = list(dict.fromkeys(member.subject_id for member in members))
    earlier = Member.objects.filter(calibrated=True, subject__in=people)
    seen = set(earlier.values_list("subject", flat=True))
    random.Random(seed).shuffle(people)
    people.sort(key=lambda person: person not in seen)
    chosen = set(people[: round(len(people) * (1 - LEFT_OUT_SHARE))])
    for member in members:
        member.calibrated = member.subject_id in chosen and len(chosen) >= FEWEST_TO_CALIBRATE


def note_true_owner(scan: UUID, filed_under: EnrolledHand, owner: UUID) -> None:
    """List the owner of a misfiled scan in each version that learned it, for their erasure."""
    for member in Member.objects.filter(subject=filed_under.subject_id, side=filed_under.side):
        if str(scan) in member.scans:
            Member.objects.get_or_create(
                version_id=member.version_id,
                subject_id=owner,
                side=member.side,
                defaults={"scans": [], "calibrated": member.calibrated},
            )


def checksum(members: Sequence[Member]) -> str:
    return hashlib.sha256(" ".join(scan for m in members for scan in m.scans).encode()).hexdigest()


def any_synthetic(members: Sequence[Member]) -> bool:
    return Subject.objects.filter(pk__in=[m.subject_id for m in members], synthetic=True).exists()


def with_templates(members: Sequence[Member]) -> list[Measured]:
    """A scan that has been dropped since the hands were picked is left out."""
    rows = StoredTemplate.objects.defer("sealed_outline")
    stored = rows.in_bulk([scan for member in members for scan in member.scans])
    templates = {str(scan_id): row.template for scan_id, row in stored.items()}
    return [
        Measured(member, own)
        for member in members
        if (own := [templates[scan] for scan in member.scans if scan in templates])
    ]

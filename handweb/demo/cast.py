"""The demo's people. Every hand is generated, and every name is a colour and a tree."""

import secrets
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from random import Random
from typing import Any
from uuid import UUID

from biometrics.extraction import FINGERS, extract
from biometrics.problems import Unusable
from biometrics.reading import read_scan
from biometrics.synthetic import SyntheticHand
from handweb.accounts.models import User
from handweb.capture.intake import Upload
from handweb.enrolment.models import Enrolment
from handweb.enrolment.sessions import enrol_uploads
from handweb.subjects.consent import record_consent
from handweb.subjects.models import Group, Subject
from handweb.subjects.register import register_subject

DPI = 100
COLOURS = ["Amber", "Azure", "Coral", "Indigo", "Ivory", "Jade", "Olive", "Russet", "Sienna"]
TREES = ["Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Willow", "Yew"]


def demo_user(role: str) -> User:
    """The account behind a role's one-click entry. No password opens it."""
    defaults = {"role": role, "password": "!"}
    return User.objects.get_or_create(username=f"demo-{role}", defaults=defaults)[0]


def hand_of(subject: Subject | None, side: str = "right") -> SyntheticHand:
    """The generated hand that stands for a subject, or a new stranger's."""
    seed = subject.pk.node if subject else secrets.randbits(48)
    return SyntheticHand(_ordinary_identity(seed), side)


@lru_cache
def _ordinary_identity(seed: int) -> int:
    return next(identity for identity in count(seed) if _is_ordinary(SyntheticHand(identity)))


def _is_ordinary(hand: SyntheticHand) -> bool:
    """Some look wrong to a newcomer, and a few can never part their fingers enough to enrol."""
    cramped = hand.scan(0, DPI, spread=0.75, pressure=1)
    if FINGERS[cramped.truth.finger_lengths.argmax()] != "middle":
        return False
    try:
        extract(read_scan(cramped.jpeg()))
    except Unusable:
        return False
    return True


def fresh_sample(subject: Subject | None, side: str = "right", **overrides: Any) -> Upload:
    """A placement that has never been seen, so that it is no replay."""
    return _upload(hand_of(subject, side), secrets.randbits(32), **overrides)


def _upload(hand: SyntheticHand, placement: int, **overrides: Any) -> Upload:
    return Upload(hand.scan(placement, DPI, **overrides).jpeg(), "synthetic.jpg", DPI)


@dataclass
class Cast:
    """What each part of the demo is given. Jobs for scans have ended when their call returns."""

    admin: User
    operator: User
    auditor: User
    enrolled: list[Subject] = field(default_factory=list)
    registered: int = 0
    # Seeded, since an unlucky hand or placement would leave a page with nothing to show.
    dice: Random = field(default_factory=lambda: Random(0))

    def register(self, *groups: Group, consent: bool = True, **fields: Any) -> Subject:
        self.registered = number = self.registered + 1
        usual = {
            "id": UUID(bytes=self.dice.randbytes(16), version=4),
            "code": f"P{number:03}",
            "first_name": COLOURS[number % len(COLOURS)],
            "last_name": TREES[number % len(TREES)],
            "birth_year": 1958 + number * 17 % 47,
            "sex": Subject.Sex.values[number % 2],
        }
        subject = register_subject(self.operator.actor, groups, synthetic=True, **usual | fields)
        if consent:
            record_consent(subject, subject.name, self.operator.actor, allows_export=number % 5 > 0)
        return subject

    def sample(self, subject: Subject | None, **overrides: Any) -> Upload:
        """The next placement of a subject's hand, or of a stranger's."""
        stranger = self.dice.getrandbits(48)
        hand = hand_of(subject) if subject else SyntheticHand(_ordinary_identity(stranger))
        return _upload(hand, self.dice.getrandbits(32), **overrides)

    def enrol(self, subject: Subject, hand_like: Subject | None = None) -> Enrolment:
        uploads = [self.sample(hand_like or subject) for _ in range(4)]
        return enrol_uploads(subject, uploads, self.operator.actor)

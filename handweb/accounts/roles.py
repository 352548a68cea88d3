"""The one table of who may do what. Pages and the API both ask it."""

from enum import StrEnum, auto

from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin", "Administrator"
    OPERATOR = "operator"
    AUDITOR = "auditor"
    DEVICE = "device"  # For API keys alone.


class Action(StrEnum):
    USE_SITE = auto()
    FOLLOW_JOBS = auto()
    RECOGNISE = auto()
    SEE_SCORES = auto()
    VIEW_SUBJECTS = auto()
    VIEW_HANDS = auto()
    ENROL = auto()
    CLEAR_LOCKOUTS = auto()
    MANAGE_SUBJECTS = auto()
    ERASE = auto()
    MANAGE_SITE = auto()
    VIEW_MODELS = auto()
    EVALUATE = auto()
    AUDIT = auto()


ADMIN, OPERATOR, AUDITOR, DEVICE = Role.ADMIN, Role.OPERATOR, Role.AUDITOR, Role.DEVICE

ALLOWED: dict[Action, set[Role]] = {
    # The home page, one's own password, the API's description.
    Action.USE_SITE: {ADMIN, OPERATOR, AUDITOR},
    # The progress of one's own jobs.
    Action.FOLLOW_JOBS: {ADMIN, OPERATOR, AUDITOR},
    # Verify and identify.
    Action.RECOGNISE: {ADMIN, OPERATOR, DEVICE},
    # Past attempts, scores and candidates.
    Action.SEE_SCORES: {ADMIN, OPERATOR},
    Action.VIEW_SUBJECTS: {ADMIN, OPERATOR},
    Action.VIEW_HANDS: {ADMIN, OPERATOR},
    # Register a subject, record consent, take scans.
    Action.ENROL: {ADMIN, OPERATOR},
    Action.CLEAR_LOCKOUTS: {ADMIN, OPERATOR},
    # Edit, suspend, import and export subjects; plan studies; resolve conflicts.
    Action.MANAGE_SUBJECTS: {ADMIN},
    Action.ERASE: {ADMIN},
    # Staff, keys, stations, settings, notices, data sets, retraining, everyone's jobs.
    Action.MANAGE_SITE: {ADMIN},
    Action.VIEW_MODELS: {ADMIN, AUDITOR},
    Action.EVALUATE: {ADMIN, AUDITOR},
    Action.AUDIT: {ADMIN, AUDITOR},
}


def allows(role: str, action: Action) -> bool:
    return role in ALLOWED[action]

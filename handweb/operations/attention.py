"""What needs someone's attention. Each role is shown what it can do something about."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta

from django.utils import timezone

from handweb.accounts.jobs import jobs_visible_to
from handweb.accounts.models import ApiKey, User
from handweb.accounts.roles import Action
from handweb.accounts.staff import locked_usernames
from handweb.audit.models import Entry, Verification
from handweb.capture.models import Station
from handweb.jobs.health import silent_queues
from handweb.jobs.models import Job
from handweb.operations.subject_list import CONDITIONS, SOON
from handweb.subjects.consent import has_own_notice
from handweb.subjects.models import Consent, Subject
from handweb.training.deciding import shortfall

COUNTED_UP_TO = 100
SUBJECTS_NAMED = 4
FAILURES_SHOWN_FOR = timedelta(days=7)
VERIFY_EVERY = timedelta(days=30)

# By the subject list's condition: who is told, and what they should do.
ABOUT_SUBJECTS = {
    "held": (Action.MANAGE_SUBJECTS, "Their hand seems to be another subject's. Compare the two."),
    "locked_out": (Action.CLEAR_LOCKOUTS, "Check who they are, then clear the lockout."),
    "unfinished": (Action.ENROL, "Continue where it stopped, or abandon it."),
    "enrol_again": (Action.ENROL, "Their templates couldn't be rebuilt after an upgrade."),
    "sinking": (Action.ENROL, "They score less than they did. Add a new visit before they fail."),
    "lapsing": (Action.ENROL, f"It ends within {SOON.days} days. Ask them to sign again."),
    "expiring": (
        Action.ERASE,
        f"Retention erases them within {SOON.days} days, unless they consent again.",
    ),
}


@dataclass(frozen=True)
class Concern:
    kind: str
    title: str
    advice: str
    count: int | None = None
    """It stops at COUNTED_UP_TO."""
    subjects: list[Subject] = field(default_factory=list)
    """The first few."""


def concerns_of(caller: User | ApiKey) -> list[Concern]:
    """The most urgent first."""
    return [*_about_the_site(caller), *_about_subjects(caller), *_about_the_log(caller)]


def _about_the_site(caller: User | ApiKey) -> Iterator[Concern]:
    if queues := silent_queues():
        advice = f"Work on {', '.join(queues)} jobs has stopped. Run handweb doctor."
        yield Concern("workers", "A worker isn't answering", advice)
    if caller.can(Action.RECOGNISE):
        offline = [s.name for s in Station.objects.filter(enabled=True) if not s.is_online]
        if offline:
            advice = f"Check the computer and the network of: {', '.join(offline)}."
            yield Concern("stations", "Stations offline", advice, len(offline))
    failed = jobs_visible_to(caller).filter(
        state=Job.State.FAILED, created_at__gt=timezone.now() - FAILURES_SHOWN_FOR
    )
    if count := failed[:COUNTED_UP_TO].count():
        advice = f"In the last {FAILURES_SHOWN_FOR.days} days. Each says why."
        yield Concern("jobs", "Failed jobs", advice, count)
    if caller.can(Action.MANAGE_SITE):
        if advice := shortfall():
            yield Concern("model", "The chosen model isn't deciding", advice)
        if Consent.objects.exists() and not has_own_notice():
            advice = "People are signing the general one, which doesn't say who keeps their data."
            yield Concern("notice", "Write your own notice", advice)
        if count := User.objects.filter(username__in=locked_usernames()).count():
            advice = "After wrong passwords. Clear the lockout, or reset their password."
            yield Concern("staff", "Staff locked out", advice, count)


def _about_subjects(caller: User | ApiKey) -> Iterator[Concern]:
    for name, (action, advice) in ABOUT_SUBJECTS.items():
        if caller.can(action):
            everyone = Subject.objects.only("code", "first_name", "last_name").order_by()
            if found := list(CONDITIONS[name].narrow(everyone)[:COUNTED_UP_TO]):
                named = sorted(found, key=lambda subject: subject.code)[:SUBJECTS_NAMED]
                yield Concern(name, CONDITIONS[name].label, advice, len(found), named)


def _about_the_log(caller: User | ApiKey) -> Iterator[Concern]:
    if not caller.can(Action.AUDIT):
        return
    last = Verification.objects.filter(intact__isnull=False).first()
    if last and not last.intact:
        yield Concern("log_broken", "The audit log failed its check", last.faults[0])
    since = last.created_at if last else Entry.objects.values_list("at", flat=True).last()
    if since and timezone.now() - since > VERIFY_EVERY:
        advice = f"Nobody has for {VERIFY_EVERY.days} days. Keep a new checkpoint, too."
        yield Concern("log_unchecked", "Verify the audit log", advice)

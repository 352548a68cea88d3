"""What has been kept long enough, and deleting it."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.template.defaultfilters import pluralize
from django.utils import timezone

from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.capture.scans import forget_image
from handweb.database import exclusive, flush_deleted_rows
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.sessions import discard
from handweb.errors import Refused
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue, stop
from handweb.jobs.work import Work
from handweb.policy.models import Policy
from handweb.policy.rules import change_policy
from handweb.privacy.erasure import erase_each
from handweb.privacy.models import Receipt
from handweb.recognition.models import Attempt
from handweb.subjects.consent import restate_notice
from handweb.subjects.models import Consent, Subject

FORGOTTEN_AFTER = timedelta(days=14)
# Even with a period of no days, staff need a scan for long enough to explain its result.
SHORTEST = timedelta(minutes=10)
BATCH = 100


@dataclass(frozen=True)
class Overdue:
    """What a policy no longer allows to be kept at some moment."""

    policy: Policy
    at: datetime

    @classmethod
    def now(cls) -> "Overdue":
        return cls(Policy.current(), timezone.now())

    def _ago(self, days: int) -> datetime:
        return self.at - max(timedelta(days), SHORTEST)

    def subjects(self) -> QuerySet[Subject]:
        """Those who have stayed away, and those whose hand is kept on a consent long lapsed."""
        grace_began = self._ago(self.policy.lapsed_consent_days)
        lapsed = Consent.objects.filter(expires_at__lt=grace_began).never_renewed()
        scanned = lapsed.filter(Exists(Scan.objects.filter(subject=OuterRef("subject"))))
        return Subject.objects.filter(
            Q(last_used_at__lt=self._ago(self.policy.subject_retention_days))
            | Q(pk__in=scanned.values("subject"))
        )

    def enrolments(self) -> QuerySet[Enrolment]:
        since = self.at - FORGOTTEN_AFTER
        continued = Take.objects.filter(enrolment=OuterRef("pk"), created_at__gte=since)
        return Enrolment.objects.filter(
            ~Exists(continued), state=Enrolment.State.OPEN, created_at__lt=since
        )

    def scans(self) -> QuerySet[Scan]:
        """Probes, and the scans that an enrolment didn't use. The records of both stay."""
        short = self._ago(self.policy.stranger_retention_days)
        matched = Q(decision=Attempt.Decision.MATCH)
        probes = Attempt.objects.filter(scan__isnull=False).filter(
            matched & Q(created_at__lt=self._ago(self.policy.probe_retention_days))
            | ~matched & ~Q(decision=Attempt.Decision.PENDING) & Q(created_at__lt=short)
        )
        unused = Take.objects.filter(scan__isnull=False, created_at__lt=short).filter(
            Q(verdict=Take.Verdict.REFUSED) | Q(enrolment__state=Enrolment.State.REFUSED)
        )
        return Scan.objects.filter(
            Q(pk__in=probes.values("scan")) | Q(pk__in=unused.values("scan"))
        )

    def images(self) -> QuerySet[Scan]:
        """A scan that has still to be measured needs its image until then."""
        if self.policy.keep_images:
            return Scan.objects.none()
        judged = [Scan.State.MEASURED, Scan.State.REFUSED]
        return Scan.objects.filter(has_image=True, state__in=judged)

    def exists(self) -> bool:
        kinds = (self.subjects(), self.enrolments(), self.scans(), self.images())
        return any(kind.exists() for kind in kinds)


def apply_retention(work: Work) -> None:
    overdue = Overdue.now()
    counts = {"enrolments": 0, "scans": 0, "images": 0}
    for enrolment_id in list(overdue.enrolments().values_list("pk", flat=True)):
        with work.step():
            if enrolment := overdue.enrolments().filter(pk=enrolment_id).first():
                advice = f"Nobody continued this enrolment for {FORGOTTEN_AFTER.days} days."
                discard(enrolment, work.actor, "forgotten", advice)
                counts["enrolments"] += 1
    for batch in _batches(overdue.scans(), work, "scans"):
        with work.step():
            counts["scans"] += batch.delete()[1].get(Scan._meta.label, 0)
    for batch in _batches(overdue.images(), work, "images"):
        with work.step():
            for scan in batch:
                forget_image(scan)
                counts["images"] += 1
    if any(counts.values()):
        record(work.actor, "retention.applied", None, **counts)
        flush_deleted_rows()
    erase_each(Overdue.now().subjects(), Receipt.Reason.RETENTION, work)


def _batches(scans: QuerySet[Scan], work: Work, noun: str) -> Iterator[QuerySet[Scan]]:
    ids = list(scans.values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        work.progress(start / len(ids), f"{start:,} of {len(ids):,} {noun} deleted")
        yield Scan.objects.filter(pk__in=ids[start : start + BATCH])


def losses(**settings: Any) -> list[str]:
    """In words, what new settings would delete at once that the present ones keep."""
    before = Overdue.now()
    after = Overdue(copy(before.policy), before.at)
    for name, value in settings.items():
        setattr(after.policy, name, value)

    def more(kind: str, *depends_on: str) -> int:
        if all(getattr(after.policy, s) >= getattr(before.policy, s) for s in depends_on):
            return 0
        return getattr(after, kind)().exclude(pk__in=getattr(before, kind)()).count()

    counts = {
        "subject": more("subjects", "subject_retention_days", "lapsed_consent_days"),
        "scan": more("scans", "probe_retention_days", "stranger_retention_days"),
        "image": more("images", "keep_images"),
    }
    return [f"{count:,} {noun}{pluralize(count)}" for noun, count in counts.items() if count]


def change_settings(actor: str, confirm: bool = False, **settings: Any) -> Policy:
    """Change the policy and apply it. A slip of the finger mustn't erase anyone, so ask first."""
    lost = losses(**settings)
    if lost and not confirm:
        message = f"These settings erase {' and '.join(lost)} at once, and for good."
        raise Refused("confirm", f"{message} Confirm that to save them.")
    with exclusive():
        policy = change_policy(actor, **settings)
        restate_notice(policy, actor)
        # One that is running goes by the old periods, which may have been a mistake.
        running = Job.objects.filter(kind="apply_retention", state__in=Job.ACTIVE)
        if lost or running.exists():
            stop(running, Job.State.CANCELLED)
            enqueue("apply_retention", actor=actor)
    return policy

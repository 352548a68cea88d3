"""Notices, and the consent without which no hand is enrolled or recognised."""

from datetime import datetime, timedelta
from http import HTTPStatus

from django.utils import timezone

from handweb.audit.log import SYSTEM, record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.policy.models import Policy
from handweb.subjects.models import Consent, Notice, Subject
from handweb.subjects.register import still_there

MONTH = timedelta(days=365.25 / 12)
GENERAL_ORGANISATION = "The organisation that runs this site"
WORDING = ["organisation", "purpose", "term_months", "contact"]
STATED_SETTINGS = ["keep_images", "subject_retention_days"]


def current_notice() -> Notice:
    """Return the latest notice. A new site starts with a general one."""
    if notice := Notice.objects.first():
        return notice
    with exclusive():
        return Notice.objects.first() or publish_notice(
            SYSTEM,
            organisation=GENERAL_ORGANISATION,
            purpose="To recognise you by your hand, and to measure how reliably that works.",
            term_months=36,
            contact="The member of staff who scans your hand, or this site's administrator",
        )


def has_own_notice() -> bool:
    """Whether the general notice has been replaced by one that says who keeps the data."""
    return Notice.objects.exclude(organisation=GENERAL_ORGANISATION).exists()


def publish_notice(
    actor: str, *, organisation: str, purpose: str, term_months: int, contact: str
) -> Notice:
    with exclusive():
        policy = Policy.current()
        notice = Notice.objects.create(
            version=Notice.objects.count() + 1,
            organisation=organisation,
            purpose=purpose,
            term_months=term_months,
            contact=contact,
            keep_images=policy.keep_images,
            subject_retention_days=policy.subject_retention_days,
        )
        record(actor, "notice.published", version=notice.version)
    return notice


def restate_notice(policy: Policy, actor: str) -> None:
    """Publish the same words again if the settings that the notice states have changed."""
    notice = Notice.objects.first()
    if notice and any(getattr(notice, name) != getattr(policy, name) for name in STATED_SETTINGS):
        publish_notice(actor, **{name: getattr(notice, name) for name in WORDING})


def record_consent(
    subject: Subject,
    signed_by: str,
    actor: str,
    *,
    allows_export: bool = False,
    signed_at: datetime | None = None,
) -> Consent:
    """Record that the current notice was signed, by default just now."""
    signed_at = signed_at or timezone.now()
    if signed_at > timezone.now():
        raise Refused("invalid", "The date of signing is in the future.", HTTPStatus.BAD_REQUEST)
    notice = current_notice()
    with exclusive():
        consent = Consent.objects.create(
            subject=still_there(subject),
            notice=notice,
            signed_by=signed_by,
            signed_at=signed_at,
            expires_at=signed_at + notice.term_months * MONTH,
            allows_export=allows_export,
            recorded_by=actor,
        )
        # Signing counts as a use, or retention could erase someone who has just agreed to stay.
        earlier = Subject.objects.filter(pk=subject.pk, last_used_at__lt=signed_at)
        earlier.update(last_used_at=signed_at)
        record(actor, "consent.recorded", subject.pk, notice=notice.version, export=allows_export)
    return consent


def require_recognisable(subject: Subject) -> Subject:
    """Return the subject as they are now, or refuse if their hand may not be used."""
    subject = still_there(subject)
    if subject.status == Subject.Status.SUSPENDED:
        raise Refused("suspended", "This subject is suspended. An administrator can lift that.")
    if subject.status == Subject.Status.EXEMPT:
        raise Refused("exempt", "This subject is exempt from scanning. Check them another way.")
    if not Consent.objects.valid().filter(subject=subject).exists():
        raise Refused("no_consent", "This subject has no current consent. Record it first.")
    return subject

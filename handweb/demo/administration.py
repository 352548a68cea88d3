"""What an administrator and an auditor find in a site that has run for a while."""

from datetime import timedelta

import cv2
from django.utils import timezone

from biometrics.synthetic.mark import marked_jpeg
from handweb.accounts.keys import create_key, revoke_key
from handweb.accounts.roles import Role
from handweb.accounts.staff import add_user
from handweb.audit.verifying import start_verification as verify_log
from handweb.capture.intake import Upload
from handweb.demo.cast import DPI, Cast, fresh_sample, hand_of
from handweb.policy.models import Policy
from handweb.privacy.erasure import erase_subject
from handweb.privacy.models import Receipt
from handweb.privacy.retention import change_settings
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.lockouts import FAILURES_ALLOWED, count_failure
from handweb.recognition.models import Attempt
from handweb.recognition.trends import RECENT, SAFE_LEAD, sinking_subjects
from handweb.subjects.consent import MONTH, current_notice, record_consent
from handweb.subjects.models import Subject
from handweb.subjects.register import update_subject

MOST_WORN_SCANS = 12


def fill(cast: Cast) -> None:
    actor, desk = cast.admin.actor, cast.operator.actor
    almost_over = timezone.now() - current_notice().term_months * MONTH + timedelta(days=12)
    lapsing = cast.register(consent=False)
    record_consent(lapsing, lapsing.name, actor, signed_at=almost_over)
    reason = "Check their card instead."
    update_subject(cast.register(consent=False), actor, status="exempt", status_reason=reason)
    update_subject(cast.register(), actor, status="suspended", status_reason="On leave.")
    update_subject(cast.enrolled[5], actor, threshold=45)
    _let_scores_sink(cast.enrolled[4], desk)
    for days, attempt in enumerate(list(cast.enrolled[4].attempts.all()), 1):
        Attempt.objects.filter(pk=attempt.pk).update(
            created_at=timezone.now() - timedelta(3 * days)
        )
    # The first lockout lasts half a minute, and would be over before anyone has signed in.
    for _ in range(FAILURES_ALLOWED):
        count_failure(cast.enrolled[-1].pk)

    # The home page opens on these.
    start_verification(cast.enrolled[2], fresh_sample(cast.enrolled[2], spread=0), desk)
    start_identification(fresh_sample(cast.enrolled[1]), desk)
    start_verification(cast.enrolled[0], fresh_sample(cast.enrolled[0]), desk)

    leaver = cast.register()
    cast.enrol(leaver)
    erase_subject(leaver, actor, Receipt.Reason.WITHDRAWAL)
    # The usual periods would soon delete the scans behind most of the demo's history.
    change_settings(actor, probe_retention_days=180, stranger_retention_days=90)
    add_user(actor, username="new-colleague", role=Role.OPERATOR)
    create_key("Front door", Role.DEVICE, actor)
    revoke_key(create_key("Old reporting script", Role.AUDITOR, actor)[0], actor)
    verify_log(cast.auditor.actor)


def _let_scores_sink(subject: Subject, actor: str) -> None:
    """Some usual scans, then ever smoother ones, as if the hand's creases were wearing away."""
    for _ in range(RECENT):
        start_verification(subject, fresh_sample(subject), actor)
    smoothing, safe = 11, Policy.current().threshold + SAFE_LEAD
    for placement in range(MOST_WORN_SCANS):
        pixels = cv2.medianBlur(hand_of(subject).scan(placement, DPI).pixels, smoothing)
        attempt = start_verification(subject, Upload(marked_jpeg(pixels, DPI), "", DPI), actor)
        attempt.refresh_from_db()
        if sinking_subjects().exists():
            return
        if attempt.score and attempt.score >= safe:
            smoothing += 2

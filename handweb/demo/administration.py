"""What an administrator and an auditor find in a site that has run for a while."""

from datetime import timedelta

import cv2
import numpy as np
from django.utils import timezone
from numpy.typing import NDArray

from biometrics.synthetic.mark import marked_jpeg
from handweb.accounts.keys import create_key, revoke_key
from handweb.accounts.roles import Role
from handweb.accounts.staff import add_user
from handweb.audit.verifying import start_verification as verify_log
from handweb.capture.intake import Upload
from handweb.demo.cast import DPI, Cast, hand_of
from handweb.privacy.erasure import erase_subject
from handweb.privacy.models import Receipt
from handweb.privacy.retention import change_settings
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.lockouts import FAILURES_ALLOWED, count_failure
from handweb.recognition.models import Attempt
from handweb.recognition.trends import RECENT, sinking_subjects
from handweb.subjects.consent import MONTH, current_notice, record_consent
from handweb.subjects.models import Subject
from handweb.subjects.register import update_subject

MOST_CHANGED_SCANS = 15
# In pixels. Scores then fall close to the threshold, and as a rule stay above it.
FURTHEST_MOVE = 7


def fill(cast: Cast) -> None:
    actor, desk = cast.admin.actor, cast.operator.actor
    almost_over = timezone.now() - current_notice().term_months * MONTH + timedelta(days=12)
    lapsing = cast.register(consent=False)
    record_consent(lapsing, lapsing.name, actor, signed_at=almost_over)
    reason = "Check their card instead."
    update_subject(cast.register(consent=False), actor, status="exempt", status_reason=reason)
    update_subject(cast.register(), actor, status="suspended", status_reason="On leave.")
    update_subject(cast.enrolled[5], actor, threshold=45)
    _let_scores_sink(cast.enrolled[4], cast)
    for days, attempt in enumerate(list(cast.enrolled[4].attempts.all()), 1):
        Attempt.objects.filter(pk=attempt.pk).update(
            created_at=timezone.now() - timedelta(3 * days)
        )
    # The first lockout lasts half a minute, and would be over before anyone has signed in.
    for _ in range(FAILURES_ALLOWED):
        count_failure(cast.enrolled[-1].pk)

    # The home page opens on these.
    start_verification(cast.enrolled[2], cast.sample(cast.enrolled[2], spread=0), desk)
    start_identification(cast.sample(cast.enrolled[1]), desk)
    start_verification(cast.enrolled[0], cast.sample(cast.enrolled[0]), desk)

    leaver = cast.register()
    cast.enrol(leaver)
    erase_subject(leaver, actor, Receipt.Reason.WITHDRAWAL)
    # The usual periods would soon delete the scans behind most of the demo's history.
    change_settings(actor, probe_retention_days=180, stranger_retention_days=90)
    add_user(actor, username="new-colleague", role=Role.OPERATOR)
    create_key("Front door", Role.DEVICE, actor)
    revoke_key(create_key("Old reporting script", Role.AUDITOR, actor)[0], actor)
    verify_log(cast.auditor.actor)


def _let_scores_sink(subject: Subject, cast: Cast) -> None:
    """Some usual scans, then ones whose creases have moved ever further, as in a swollen hand."""
    actor = cast.operator.actor
    for _ in range(RECENT):
        start_verification(subject, cast.sample(subject), actor)
    for placement in range(MOST_CHANGED_SCANS):
        pixels = hand_of(subject).scan(placement, DPI).pixels
        changed = _with_creases_moved(pixels, min(3 + placement, FURTHEST_MOVE), placement)
        start_verification(subject, Upload(marked_jpeg(changed, DPI), "", DPI), actor)
        if sinking_subjects().exists():
            return


def _with_creases_moved(pixels: NDArray, distance: float, seed: int) -> NDArray:
    """Blurring them would not do: the score falls to 0 as soon as they can't be made out."""
    height, width = pixels.shape[:2]
    moves = np.random.default_rng(seed).normal(0, distance, (height // 25, width // 25, 2))
    sources = cv2.resize(moves, (width, height), interpolation=cv2.INTER_CUBIC)
    sources += np.dstack(np.meshgrid(range(width), range(height)))
    columns, rows = cv2.split(sources.astype(np.float32))
    smooth = cv2.medianBlur(pixels, 11).astype(np.float32)
    creases = cv2.remap(pixels - smooth, columns, rows, cv2.INTER_LINEAR)
    return (smooth + creases).clip(0, 255).astype(np.uint8)

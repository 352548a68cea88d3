"""Enrolled subjects with a history of attempts, and the loose ends that a real site has."""

from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from handweb.capture.models import Scan
from handweb.demo.cast import Cast
from handweb.enrolment.models import Enrolment
from handweb.enrolment.sessions import add_scan, open_session
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.lockouts import FAILURES_ALLOWED
from handweb.recognition.models import Attempt
from handweb.subjects.consent import publish_notice
from handweb.subjects.models import Consent, Group, Notice, Subject

SUBJECTS = 12
HISTORY = timedelta(days=60)


def fill(cast: Cast) -> None:
    notice = publish_notice(
        cast.admin.actor,
        organisation="The demo laboratory, which doesn't exist",
        purpose="To let you into the laboratory, and to measure how reliably that works.",
        term_months=24,
        contact="The demo's administrator",
    )
    groups = [Group.objects.create(name=name) for name in ("Laboratory", "Visitors")]
    for number in range(SUBJECTS):
        subject = cast.register(groups[number % 3 == 2])
        cast.enrol(subject)
        cast.enrolled.append(subject)
    began = timezone.now() - HISTORY
    Notice.objects.filter(pk=notice.pk).update(published_at=began)
    Consent.objects.update(signed_at=began, expires_at=F("expires_at") - HISTORY)
    Subject.objects.update(created_at=began)
    Scan.objects.update(created_at=began)
    Enrolment.objects.update(created_at=began, finished_at=began)
    for subject in cast.enrolled[:3]:
        cast.enrol(subject)  # A second visit.
    _attempts(cast)
    _loose_ends(cast)


def _attempts(cast: Cast) -> None:
    actor = cast.operator.actor
    for number, subject in enumerate(cast.enrolled):
        for _ in range(8 if number < 3 else 3):
            start_verification(subject, cast.sample(subject), actor)
    for subject in cast.enrolled[:3]:
        start_verification(subject, cast.sample(None), actor)
        start_verification(subject, cast.sample(subject, spread=0), actor)
        start_identification(cast.sample(subject), actor)
    start_identification(cast.sample(None), actor)
    for attempt in Attempt.objects.all():
        attempt.created_at -= HISTORY * cast.dice.random()
        attempt.save(update_fields=["created_at"])


def _loose_ends(cast: Cast) -> None:
    actor = cast.operator.actor
    for _ in range(FAILURES_ALLOWED):
        start_verification(cast.enrolled[-1], cast.sample(None), actor)
    cast.enrol(cast.register(), hand_like=cast.enrolled[3])
    walked_off = cast.register()
    unfinished = open_session(walked_off, actor)
    for _ in range(2):
        add_scan(unfinished, cast.sample(walked_off), actor)
    cast.register(consent=False)

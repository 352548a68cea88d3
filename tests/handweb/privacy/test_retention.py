from datetime import timedelta

import pytest
from django.utils import timezone

from handweb.capture.models import Scan
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.sessions import add_scan, enrol_uploads, open_session
from handweb.errors import Refused
from handweb.jobs.models import Job
from handweb.policy.models import Policy
from handweb.privacy.models import Receipt
from handweb.privacy.retention import change_settings
from handweb.privacy.tasks import start_retention_if_due
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.models import Attempt
from handweb.subjects.consent import current_notice, record_consent
from handweb.subjects.models import Subject
from tests.site import ACTOR


@pytest.fixture
def after(monkeypatch):
    """`after(days)` moves the clock to so many days from now, and runs the scheduler's task."""
    now = timezone.now

    def run(days):
        monkeypatch.setattr(timezone, "now", lambda: now() + timedelta(days))
        start_retention_if_due()

    return run


def decided(attempt):
    attempt.refresh_from_db()
    return attempt.decision


def test_nothing_is_started_while_nothing_is_overdue(enrol, after):
    enrol(1)
    after(1000)
    assert not Job.objects.filter(kind="apply_retention").exists()


def test_strangers_probes_go_first_then_matches_and_the_records_stay(enrol, upload, after):
    subject = enrol(1)
    match = start_verification(subject, upload(1, 10), ACTOR)
    start_verification(subject, upload(2, 10), ACTOR)
    start_verification(subject, upload(1, 11, spread=0), ACTOR)
    start_identification(upload(3, 10), ACTOR)

    def with_scans():
        return list(Attempt.objects.exclude(scan=None))

    after(0.9)
    assert len(with_scans()) == 4
    after(1.1)
    assert with_scans() == [match]
    after(30.1)
    assert with_scans() == []
    assert Attempt.objects.count() == 4
    assert Scan.objects.count() == 3
    assert decided(start_verification(subject, upload(1, 10), ACTOR)) == "retry"  # Still a replay.


def test_a_subject_is_erased_three_years_after_their_last_use(new_subject, after):
    idle, regular = new_subject(consent=False), new_subject(consent=False)
    Subject.objects.filter(pk=regular.pk).update(last_used_at=timezone.now() + timedelta(10))
    after(3 * 365 - 1)
    assert Subject.objects.count() == 2
    after(3 * 365 + 1)
    assert list(Subject.objects.all()) == [regular]
    receipt = Receipt.objects.get()
    assert (receipt.subject, receipt.reason, receipt.actor) == (idle.pk, "retention", "system")


def test_lapsed_consent_erases_after_its_grace_unless_renewed_or_never_scanned(
    enrol, new_subject, after
):
    lapsed, renewed, unscanned = enrol(1), enrol(2), new_subject()
    for subject in (lapsed, renewed, unscanned):
        subject.consents.update(expires_at=timezone.now())
    record_consent(renewed, "them", ACTOR)
    after(29)
    assert Subject.objects.count() == 3
    after(31)
    assert set(Subject.objects.all()) == {renewed, unscanned}


def test_refused_scans_go_after_a_day_and_a_forgotten_enrolment_after_two_weeks(
    new_subject, upload, after
):
    session = open_session(new_subject(), ACTOR)
    add_scan(session, upload(1, 0), ACTOR)
    add_scan(session, upload(1, 1, spread=0), ACTOR)
    enrol_uploads(new_subject(), [upload(2, 0), upload(2, 1), upload(2, 2, spread=0)], ACTOR)
    assert Scan.objects.count() == 5
    after(2)
    assert Scan.objects.get().take.enrolment == session
    after(15)
    assert not Scan.objects.exists()
    assert Enrolment.objects.get(pk=session.pk).problem == "forgotten"
    assert Take.objects.count() == 5


def test_a_held_enrolment_waits_for_its_administrator(enrol, new_subject, upload, after):
    enrol(1)
    held = enrol_uploads(new_subject(), [upload(1, n) for n in (10, 11, 12)], ACTOR)
    after(100)
    assert Scan.objects.filter(take__enrolment=held, take__enrolment__state="held").count() == 3


def test_keeping_no_images_deletes_those_already_kept_and_recognition_goes_on(
    enrol, upload, settings
):
    subject = enrol(1)
    with pytest.raises(Refused, match="erase 3 images"):
        change_settings(ACTOR, keep_images=False)
    assert Policy.current().keep_images

    change_settings(ACTOR, confirm=True, keep_images=False)
    assert decided(start_verification(subject, upload(1, 10), ACTOR)) == "match"
    assert not list(settings.MEDIA_ROOT.rglob("*.*"))
    assert not Scan.objects.filter(has_image=True).exists()


def test_a_shorter_period_that_would_erase_people_must_be_confirmed(new_subject):
    new_subject()
    Subject.objects.update(last_used_at=timezone.now() - timedelta(100))
    change_settings(ACTOR, subject_retention_days=101)
    with pytest.raises(Refused, match="erase 1 subject at once"):
        change_settings(ACTOR, subject_retention_days=99)
    change_settings(ACTOR, confirm=True, subject_retention_days=99)
    assert not Subject.objects.exists()


def test_putting_a_period_back_saves_those_not_yet_erased(new_subject, held_jobs):
    new_subject()
    Subject.objects.update(last_used_at=timezone.now() - timedelta(100))
    change_settings(ACTOR, confirm=True, subject_retention_days=1)
    change_settings(ACTOR, subject_retention_days=1000)
    held_jobs()
    assert Subject.objects.exists()


def test_a_signed_notice_keeps_stating_the_settings_of_its_day(new_subject):
    signed = new_subject().consent.notice
    change_settings(ACTOR, threshold=45)
    assert current_notice() == signed
    change_settings(ACTOR, subject_retention_days=2000)
    signed.refresh_from_db()
    assert (signed.version, signed.subject_retention_days) == (1, 1095)
    assert (current_notice().version, current_notice().subject_retention_days) == (2, 2000)

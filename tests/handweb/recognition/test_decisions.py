import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone
from PIL import Image

from handweb.capture.intake import Upload
from handweb.capture.models import Scan
from handweb.errors import Refused
from handweb.gallery.models import UsedImage
from handweb.policy.models import Policy
from handweb.policy.rules import change_policy
from handweb.privacy.erasure import erase_subject
from handweb.recognition import lockouts
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.comparing import search_threshold
from handweb.recognition.explaining import explain_attempt, others_scores
from handweb.recognition.models import Attempt, Lockout
from handweb.subjects.models import Consent, Group
from handweb.subjects.register import update_subject
from tests.site import ACTOR


def outcome(attempt):
    attempt.refresh_from_db()
    return attempt.problem or attempt.decision


def verify(subject, probe):
    return outcome(start_verification(subject, probe, ACTOR))


def identify(probe, group=None):
    return outcome(start_identification(probe, ACTOR, group))


def test_the_other_hand_never_matches(enrol, upload):
    attempt = start_verification(enrol(1), upload(1, 10, side="left"), ACTOR)
    assert outcome(attempt) == "no_match"
    assert "left hand" in attempt.advice


def test_enrolled_pixels_are_a_replay_in_any_container(enrol, upload):
    subject = enrol(1)
    Image.open(io.BytesIO(upload(1, 0).data)).save(png := io.BytesIO(), "PNG", compress_level=1)
    assert verify(subject, upload(1, 0)) == "replay"
    assert identify(Upload(png.getvalue())) == "replay"
    assert Scan.objects.count() == 3


def test_a_probe_matches_once_even_if_sent_twice_at_once(enrol, upload, request):
    subject = enrol(1)
    run_jobs = request.getfixturevalue("held_jobs")
    attempts = [start_verification(subject, upload(1, 10), ACTOR) for _ in range(2)]
    at_once(run_jobs, attempts)
    assert sorted(map(outcome, attempts)) == ["match", "replay"]


def test_a_probe_that_failed_may_still_match_its_owner(enrol, upload):
    owner, other = enrol(1), enrol(2)
    assert verify(other, upload(1, 10)) == "no_match"
    assert verify(owner, upload(1, 10)) == "match"
    erase_subject(owner, ACTOR)
    assert set(UsedImage.objects.values_list("subject", flat=True)) == {other.pk}


def at_once(run_jobs, attempts):
    def run(attempt):
        run_jobs(attempt.job)
        connection.close()

    with ThreadPoolExecutor(len(attempts)) as pool:
        list(pool.map(run, attempts))


def test_five_failures_lock_out_however_many_come_at_once(enrol, upload, request):
    subject = enrol(1)
    run_jobs = request.getfixturevalue("held_jobs")
    attempts = [start_verification(subject, upload(2, 10), ACTOR) for _ in range(8)]
    at_once(run_jobs, attempts)
    assert sorted(map(outcome, attempts)) == ["locked_out"] * 3 + ["no_match"] * 5
    assert not Attempt.objects.filter(problem="locked_out", score__isnull=False).exists()


def test_a_lockout_holds_for_identification_until_staff_clear_it(enrol, upload):
    subject = enrol(1)
    for _ in range(5):
        lockouts.count_failure(subject.pk)
    assert verify(subject, upload(1, 10)) == "locked_out"
    found = start_identification(upload(1, 10), ACTOR)
    assert (outcome(found), found.subject, found.candidates.count()) == ("locked_out", None, 0)
    lockouts.clear_lockout(subject, ACTOR)
    assert identify(upload(1, 10)) == "match"


def test_delays_double_up_to_a_cap(new_subject):
    subject, delays = new_subject(), []
    for _ in range(12):
        lockouts.count_failure(subject.pk)
        lockout = Lockout.objects.get()
        delays.append((lockout.until - lockout.failed_at).total_seconds())
    assert delays == [0, 0, 0, 0, 30, 60, 120, 240, 480, 900, 900, 900]


@pytest.mark.parametrize("change", ["suspended", "no_consent"])
def test_a_decision_rechecks_its_subject_as_it_commits(enrol, upload, request, change):
    subject = enrol(1)
    run_jobs = request.getfixturevalue("held_jobs")
    claim = start_verification(subject, upload(1, 10), ACTOR)
    search = start_identification(upload(1, 11), ACTOR)
    if change == "suspended":
        update_subject(subject, ACTOR, status="suspended")
    else:
        Consent.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    run_jobs()
    assert (outcome(claim), outcome(search), search.candidates.count()) == (change, "unknown", 0)


def test_a_subject_without_a_hand_cannot_be_verified(new_subject, upload):
    with pytest.raises(Refused, match="no enrolled hand"):
        verify(new_subject(), upload(1, 10))


def test_a_personal_threshold_counts_and_never_eases_a_search(enrol, upload):
    subject = update_subject(enrol(1), ACTOR, threshold=25)
    claim = start_verification(subject, upload(1, 10), ACTOR)
    search = start_identification(upload(1, 11), ACTOR)
    assert (outcome(claim), outcome(search)) == ("match", "match")
    assert (claim.threshold, search.threshold) == (25, 40)


@pytest.mark.parametrize(("size", "expected"), [(1, 40), (100, 40), (1000, 50), (100_000, 70)])
def test_a_search_needs_more_in_a_larger_gallery(size, expected):
    assert search_threshold(size, Policy(threshold=30)) == pytest.approx(expected)


def test_a_search_stays_within_its_group(enrol, upload, request):
    group = Group.objects.create(name="Lab")
    enrol(1, groups=[group]), enrol(2)
    assert identify(upload(1, 10), group) == "match"
    assert identify(upload(2, 10), group) == "unknown"

    run_jobs = request.getfixturevalue("held_jobs")
    waiting = start_identification(upload(2, 10), ACTOR, group)
    group.delete()
    run_jobs(waiting.job)
    assert outcome(waiting) == "failed"


def test_a_site_without_images_still_recognises_and_explains(enrol, upload, settings):
    change_policy(ACTOR, keep_images=False)
    subject, _ = enrol(1), enrol(2)
    attempt = start_verification(subject, upload(1, 10), ACTOR)
    assert outcome(attempt) == "match"
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert explain_attempt(attempt).explanation.score == pytest.approx(attempt.score, abs=0.01)
    [other] = others_scores(subject)
    assert other < attempt.threshold

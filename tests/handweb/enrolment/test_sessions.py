import io

import pytest
from PIL import Image

from handweb.capture.intake import Upload
from handweb.capture.models import Scan
from handweb.enrolment import admission, sessions
from handweb.enrolment.duplicates import DuplicateCheck
from handweb.enrolment.models import Enrolment
from handweb.errors import Refused
from handweb.gallery.models import Sample, StoredTemplate
from handweb.privacy.erasure import erase_subject
from handweb.training.deciding import current_decider
from tests.site import ACTOR


def add(enrolment, upload):
    take = sessions.add_scan(enrolment, upload, ACTOR)
    take.refresh_from_db()
    return take


@pytest.fixture
def scanned(upload):
    """An open enrolment with three good scans."""

    def session(subject, identity, first=10, **options):
        enrolment = sessions.open_session(subject, ACTOR, **options)
        for placement in range(first, first + 3):
            assert add(enrolment, upload(identity, placement)).verdict == "accepted"
        return enrolment

    return session


def finished(enrolment):
    sessions.finish(enrolment, ACTOR)
    enrolment.refresh_from_db()
    return enrolment.state


def test_two_operators_cannot_open_one_subject_twice(new_subject):
    subject = new_subject()
    first = sessions.open_session(subject, "user:1")
    assert first.wanted == 4
    with pytest.raises(Refused, match="unfinished enrolment"):
        sessions.open_session(subject, "user:2")
    assert sessions.under_way(subject) == first


def test_refusals_and_retakes_stay_on_record(new_subject, scanned, upload):
    enrolment = scanned(new_subject(), 1)
    add(enrolment, upload(2, 0))
    sessions.undo(enrolment.takes.first(), ACTOR, "She sneezed.")
    with pytest.raises(Refused, match="has 2 of the 3"):
        sessions.finish(enrolment, ACTOR)
    add(enrolment, upload(1, 0))
    assert finished(enrolment) == "enrolled"
    lost = enrolment.takes.exclude(verdict="accepted")
    assert [(take.verdict, take.problem) for take in lost] == [
        ("undone", "retaken"),
        ("refused", "different_hand"),
    ]
    assert lost[0].advice == "She sneezed."
    assert Sample.objects.count() == 3


def test_a_hand_that_was_not_lifted_is_kept_with_a_warning(new_subject, upload):
    enrolment = sessions.open_session(new_subject(), ACTOR)
    first = upload(1, 0)
    add(enrolment, first)
    Image.open(io.BytesIO(first.data)).save(again := io.BytesIO(), "JPEG", quality=80)
    take = add(enrolment, Upload(again.getvalue(), dpi=first.dpi))
    assert (take.verdict, take.problem) == ("accepted", "not_lifted")
    assert add(enrolment, upload(1, 1)).problem == ""


def test_a_later_session_is_a_new_visit_of_the_same_hand(enrol, scanned, upload):
    subject = enrol(1)
    enrolment = sessions.open_session(subject, ACTOR)
    assert add(enrolment, upload(2, 0)).problem == "different_hand"
    sessions.abandon(enrolment, ACTOR)
    assert Scan.objects.count() == 3
    assert finished(scanned(subject, 1)) == "enrolled"
    assert list(Sample.objects.values_list("visit", flat=True)) == [1, 1, 1, 2, 2, 2]


def test_enrolling_afresh_replaces_the_samples_only_when_it_finishes(enrol, scanned):
    subject = enrol(1)
    old = set(Sample.objects.values_list("scan", flat=True))
    enrolment = scanned(subject, 2, replaces=True)
    assert set(Sample.objects.values_list("scan", flat=True)) == old
    assert finished(enrolment) == "enrolled"
    assert Sample.objects.count() == 3
    assert not Scan.objects.filter(pk__in=old).exists()


def test_a_study_flags_a_poor_match_and_keeps_it(new_subject, scanned, upload):
    enrolment = scanned(new_subject(), 1, keeps_poor_matches=True)
    assert add(enrolment, upload(2, 0)).verdict == "flagged"
    assert finished(enrolment) == "enrolled"
    assert list(Sample.objects.values_list("flagged", flat=True)) == [False, False, False, True]


def test_a_hand_enrolled_at_another_desk_during_the_check_is_found(new_subject, enrol, scanned):
    enrolment = scanned(new_subject(), 1)
    templates = [stored.template for stored in StoredTemplate.objects.all()]
    check = DuplicateCheck(templates, current_decider().matcher)
    quicker = enrol(1)
    assert [conflict.other for conflict in check.conflicts(enrolment)] == [quicker]


@pytest.fixture
def held(enrol, new_subject, scanned):
    enrol(1, code="FIRST")
    enrolment = scanned(new_subject("SECOND"), 1)
    assert finished(enrolment) == "held"
    return enrolment


def test_people_found_to_differ_are_not_held_again(held, scanned):
    admission.accept_held(held, ACTOR)
    assert finished(scanned(held.subject, 1, first=13)) == "enrolled"
    assert Sample.objects.filter(hand__subject__code="SECOND").count() == 6


def test_merged_scans_belong_to_the_other_subject_for_good(held):
    second = held.subject
    admission.merge_held(held, held.conflicts.get().other, ACTOR)
    erase_subject(second, ACTOR)
    assert Sample.objects.filter(hand__subject__code="FIRST", visit=2).count() == 3


def test_a_rejected_duplicate_leaves_no_images(held):
    admission.reject_held(held, ACTOR)
    assert not held.subject.scans.exists()
    with pytest.raises(Refused, match="not held but abandoned"):
        admission.accept_held(held, ACTOR)


@pytest.mark.parametrize("moment", ["before the file is read", "after"])
def test_erasure_during_an_enrolment_leaves_nothing(
    new_subject, upload, held_jobs, monkeypatch, moment
):
    from handweb.enrolment import tasks

    subject, measure = new_subject(), tasks.measure

    def measure_while_erased(scan):
        measurement = moment == "after" and measure(scan)
        erase_subject(subject, ACTOR)
        return measurement or measure(scan)

    monkeypatch.setattr(tasks, "measure", measure_while_erased)
    enrolment = sessions.open_session(subject, ACTOR)
    job = sessions.add_scan(enrolment, upload(1, 0), ACTOR).scan.job
    held_jobs(job)
    job.refresh_from_db()
    assert job.state == "done"
    assert not Enrolment.objects.exists()
    assert not StoredTemplate.objects.exists()
    with pytest.raises(Refused, match="erased"):
        sessions.add_scan(enrolment, upload(1, 1), ACTOR)

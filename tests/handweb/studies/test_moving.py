import pytest

from handweb.audit.models import Entry
from handweb.capture.models import Scan
from handweb.errors import Refused
from handweb.gallery.models import Sample
from handweb.privacy.erasure import erase_subject
from handweb.recognition.attempts import start_verification
from handweb.studies.evidence import happenings
from handweb.studies.moving import move_scans
from handweb.studies.worklist import standing_of, start_visit
from tests.handweb.studies.collecting import complete, plan, scan, visit
from tests.site import ACTOR
from tests.training import retrained

pytestmark = pytest.mark.usefixtures("site")


def counts(place):
    return [(each.scans, each.flagged) for each in standing_of(place).visits]


def test_a_strangers_first_scan_is_moved_and_the_subjects_own_are_trusted_again(upload):
    study, [first, second] = plan()
    visit(second)
    stray = scan(enrolment := start_visit(first, ACTOR), identity=2)
    complete(enrolment)
    assert counts(first) == [(3, 2), (0, 0)]

    move_scans([stray.scan_id], second, 1, ACTOR)
    assert (counts(first), counts(second)) == ([(2, 0), (0, 0)], [(4, 0), (0, 0)])
    for identity, decision in ((1, "match"), (2, "no_match")):
        attempt = start_verification(first.subject, upload(identity, 900), ACTOR)
        attempt.refresh_from_db()
        assert attempt.decision == decision
    assert happenings(study) == [("moved", "", 1)]
    entry = Entry.objects.get(action="scan.moved")
    assert (entry.subject, entry.details["to"]) == (first.subject_id, str(second.subject_id))

    erase_subject(second.subject, ACTOR)
    assert not Scan.objects.filter(pk=stray.scan_id).exists()
    assert study.moves().get().to is None


def test_a_whole_visit_moves_to_someone_with_no_hand_yet():
    _, [first, second] = plan()
    scans = [take.scan_id for take in visit(first, identity=2).takes.all()]
    move_scans(scans, second, 1, ACTOR)
    assert not first.subject.hands.exists()
    assert standing_of(first).task == "visit 1, scan 1 of 3"
    erase_subject(first.subject, ACTOR)
    assert counts(second) == [(3, 0), (0, 0)]


def test_erasing_a_moved_scans_owner_destroys_what_learned_it_under_another_name(enrol):
    _, [first, second] = plan()
    enrol(5, code="Other")
    scans = [take.scan_id for take in visit(first, identity=2).takes.all()]
    version = retrained()
    move_scans(scans, second, 1, ACTOR)
    assert version.classifiers.exists()
    erase_subject(second.subject, ACTOR)
    assert not version.classifiers.exists()


def test_a_move_cannot_enrol_one_hand_under_two_people():
    _, [first, second] = plan()
    own = visit(first).takes.first().scan_id
    moved = move_scans([own], second, 1, ACTOR)
    moved.refresh_from_db()
    assert (moved.state, second.subject.hands.count()) == ("held", 0)


def test_a_refused_move_changes_nothing(enrol):
    _, [first, second] = plan()
    own = visit(first).takes.first().scan_id
    outside = enrol(5).scans.first().pk
    start_visit(second, ACTOR)
    for scans, to, number, code in [
        ([own], first, 2, "same_subject"),
        ([own], second, 3, "invalid"),
        ([own, outside], second, 1, "not_in_study"),
        ([own], second, 1, "enrolment_under_way"),
    ]:
        with pytest.raises(Refused) as refusal:
            move_scans(scans, to, number, ACTOR)
        assert refusal.value.code == code
    assert Sample.objects.get(scan=own).hand.subject == first.subject

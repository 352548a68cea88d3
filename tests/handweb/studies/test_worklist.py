import pytest

from handweb.enrolment.admission import merge_held
from handweb.enrolment.sessions import abandon, finish, undo
from handweb.errors import Refused
from handweb.gallery.hands import drop_sample
from handweb.gallery.models import Sample
from handweb.privacy.erasure import erase_subject
from handweb.studies import planning
from handweb.studies.evidence import evidence, happenings
from handweb.studies.worklist import standing_of, start_visit, worklist
from handweb.subjects.models import Group
from tests.handweb.studies.collecting import complete, let_pass, plan, scan, visit
from tests.site import ACTOR

pytestmark = pytest.mark.usefixtures("site")


def lines(study):
    return [(each.subject.code, each.status, each.task) for each in worklist(study)]


def test_the_worklist_follows_each_scan_and_keeps_the_gap():
    study, [first, second] = plan(gap_hours=48)
    visit(first)
    scan(unfinished := start_visit(second, ACTOR))
    assert lines(study) == [
        ("P2", "under_way", "visit 1, scan 2 of 3"),
        ("P1", "too_early", "visit 2, scan 1 of 3"),
    ]
    assert unfinished.sitting.cue() == "P2, visit 1, scan 2 of 3"
    assert start_visit(second, ACTOR) == unfinished
    let_pass(hours=47)
    with pytest.raises(Refused, match="Visit 2 is not due until"):
        start_visit(first, ACTOR)
    let_pass(hours=1)
    visit(first)
    assert lines(study)[1] == ("P1", "complete", "")
    with pytest.raises(Refused, match="all of the study's visits"):
        start_visit(first, ACTOR)


def test_a_short_visit_can_be_completed_that_day_and_no_later():
    _, places = plan(scans_per_visit=4, gap_hours=1)
    for place in places:
        enrolment = start_visit(place, ACTOR)
        for _ in range(3):
            scan(enrolment)
        finish(enrolment, ACTOR)
    rest = start_visit(places[0], ACTOR)
    assert (rest.wanted, rest.sitting.cue()) == (1, "P1, visit 1, scan 4 of 4")
    assert complete(rest).state == "enrolled"
    assert set(Sample.objects.values_list("visit", flat=True)) == {1}
    let_pass(hours=9)
    assert standing_of(places[1]).task == "visit 2, scan 1 of 4"


def test_visits_are_counted_within_the_study(enrol):
    study, _ = plan(people=0)
    planning.add_to_roster(study, ACTOR, [enrol(1, code="P1").code])
    assert visit(study.participants.get()).visit == 2
    assert [label.visit for label in evidence(study).labels] == ["1"] * 3


def test_all_that_would_flatter_the_figures_is_counted():
    study, [first, second] = plan()
    enrolment = start_visit(first, ACTOR)
    scan(enrolment)
    refused = scan(enrolment, spread=0)
    assert scan(enrolment, side="left").problem == "wrong_side"
    undo(scan(enrolment, identity=9), ACTOR, "Ottoline sneezed")
    dropped = scan(enrolment)
    assert scan(enrolment, identity=8).verdict == "flagged"
    complete(enrolment)
    drop_sample(dropped.scan.sample, ACTOR)
    scan(walked_off := start_visit(second, ACTOR))
    abandon(walked_off, ACTOR)
    planning.remove_from_roster(second, ACTOR)
    assert happenings(study) == [
        ("abandoned", "", 1),
        ("dropped", "", 1),
        ("flagged", "poor_match", 1),
        ("left the study", "", 1),
        ("not accepted", "wrong_side", 1),
        ("refused", refused.problem, 1),
        ("retaken", "poor_match", 1),
    ]
    assert len(evidence(study).labels) == 2


def test_a_visit_under_the_wrong_code_is_held_and_follows_the_merge():
    study, [first, second] = plan()
    visit(first), visit(second)
    held = visit(second, identity=1)
    assert lines(study)[1][:2] == ("P2", "held")
    merge_held(held, first.subject, ACTOR)
    assert lines(study) == [("P2", "due", "visit 2, scan 1 of 3"), ("P1", "complete", "")]
    assert not Sample.objects.filter(flagged=True).exists()


def test_nobody_is_scanned_without_consent_or_in_a_closed_study(new_subject):
    study, [place] = plan(people=1)
    planning.add_to_roster(study, ACTOR, [new_subject("P9", consent=False).code])
    assert lines(study)[1][:2] == ("P9", "blocked")
    with pytest.raises(Refused, match="no current consent"):
        start_visit(study.participants.last(), ACTOR)
    planning.update_study(study, ACTOR, closed=True)
    with pytest.raises(Refused, match="closed"):
        start_visit(place, ACTOR)


def test_the_roster_takes_codes_and_groups_once_or_not_at_all(new_subject):
    study, [place] = plan(people=1)
    group = Group.objects.create(name="Staff")
    group.subjects.add(new_subject("S1"), place.subject)
    with pytest.raises(Refused, match="“S2”"):
        planning.add_to_roster(study, ACTOR, ["S1", "S2"])
    assert planning.add_to_roster(study, ACTOR, ["s1", "p1"], group) == 1
    planning.remove_from_roster(place, ACTOR)
    assert [line[0] for line in lines(study)] == ["S1"]


def test_the_plan_is_fixed_once_scanning_has_begun():
    study, [place] = plan(people=1)
    planning.update_study(study, ACTOR, scans_per_visit=4)
    assert start_visit(place, ACTOR).wanted == 4
    with pytest.raises(Refused, match="has begun"):
        planning.update_study(study, ACTOR, side="left")


def test_erasure_leaves_the_study_without_them_and_deleting_it_leaves_the_hands():
    study, [first, second] = plan()
    visit(first), visit(second)
    erase_subject(first.subject, ACTOR)
    assert (len(lines(study)), study.sittings.count(), len(evidence(study).labels)) == (1, 1, 3)
    planning.delete_study(study, ACTOR)
    assert Sample.objects.count() == 3

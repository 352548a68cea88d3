import pytest

from handweb.audit.models import Entry
from handweb.errors import Refused
from handweb.subjects import bulk
from handweb.subjects.bulk import change_subjects
from handweb.subjects.groups import delete_group, name_group
from handweb.subjects.models import Group, Subject
from handweb.subjects.register import update_subject
from tests.site import ACTOR


@pytest.mark.parametrize("words", ["émile", "EMILE", "strasse emil", "E\u0301mile", "a_1", "50%"])
def test_a_search_ignores_case_and_accents_and_has_no_wildcards(new_subject, words):
    wanted = new_subject("A_1", first_name="Émile", last_name="Straße", external_reference="50%")
    new_subject("AB1", external_reference="500")
    assert list(Subject.objects.matching(words)) == [wanted]


def test_a_search_follows_a_change_of_name_and_finds_those_added_in_bulk(new_subject):
    update_subject(new_subject(last_name="Before"), ACTOR, last_name="After")
    Subject.objects.bulk_create([Subject(code="B", last_name="Afterwards")])
    assert Subject.objects.matching("after").count() == 2
    assert not Subject.objects.matching("before").exists()


def test_suspending_many_leaves_the_exempt_alone_and_logs_each(new_subject, monkeypatch):
    monkeypatch.setattr(bulk, "BATCH", 2)
    exempt, *others = new_subject(status="exempt"), *(new_subject() for _ in range(3))
    assert change_subjects(Subject.objects.all(), "suspend", ACTOR) == 3
    logged = Entry.objects.filter(action="subject.changed").values_list("subject", flat=True)
    assert set(logged) == {subject.pk for subject in others}
    assert change_subjects(Subject.objects.all(), "reinstate", ACTOR) == 3
    assert Subject.objects.exclude(status="active").get() == exempt


def test_groups_gain_and_lose_members_and_outlive_none(new_subject):
    group = name_group(Group(), "Lab", ACTOR)
    member, _ = new_subject(groups=[group]), new_subject()
    assert change_subjects(Subject.objects.all(), "add_to_group", ACTOR, group) == 1
    assert change_subjects(Subject.objects.filter(pk=member.pk), "remove_from_group", ACTOR, group)
    assert member not in group.subjects.all()
    with pytest.raises(Refused, match="already has this name"):
        name_group(Group(), "LAB", ACTOR)
    assert name_group(group, "LAB", ACTOR).name == "LAB"
    delete_group(group, ACTOR)
    assert Subject.objects.count() == 2

import io
from datetime import timedelta

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from biometrics.tables import read_table
from frontend.manage import listing
from handweb.audit.models import Entry
from handweb.capture.models import Station
from handweb.enrolment.models import Enrolment
from handweb.gallery.models import EnrolledHand
from handweb.jobs.models import Job
from handweb.operations.subject_list import CONDITIONS
from handweb.recognition.models import Attempt, Lockout
from handweb.subjects import bulk
from handweb.subjects.consent import record_consent
from handweb.subjects.models import Group, Subject
from tests.site import ACTOR


def listed(client, **query):
    return [subject.code for subject in client.get("/subjects/", query).context["subjects"]]


def concerns(client):
    return {concern.kind for concern, *_ in client.get("/").context["concerns"]} - {"workers"}


@pytest.fixture
def one_of_each(new_subject):
    """For each condition, a subject whose code is its name."""

    def add(suffix=""):
        people = {name: new_subject(name + suffix, name != "no_consent") for name in CONDITIONS}
        now, soon = timezone.now(), timezone.now() + timedelta(10)

        def update(name, **fields):
            Subject.objects.filter(pk=people[name].pk).update(**fields)

        for name, subject in people.items():
            if name != "not_enrolled":
                version = "" if name == "enrol_again" else "1"
                EnrolledHand.objects.create(subject=subject, side="left", version=version)
            Attempt.objects.create(subject=subject, kind="verify", decision="match", score=50)
        Enrolment.objects.create(subject=people["unfinished"], wanted=3)
        Enrolment.objects.create(subject=people["held"], wanted=3, state="held")
        Lockout.objects.create(subject=people["locked_out"], until=soon)
        for name in ("lapsing", "enrolled"):
            people[name].consents.update(expires_at=soon)
        record_consent(people["enrolled"], "them, again", ACTOR)
        update("expiring", last_used_at=soon - timedelta(3 * 365))
        update("sinking", sinking_at=now)
        update("own_threshold", threshold=30)

    add()
    return add


def test_each_condition_lists_exactly_its_subjects(operator, one_of_each):
    for name in set(CONDITIONS) - {"enrolled"}:
        assert listed(operator, condition=name) == [name]
    assert set(listed(operator, condition="enrolled")) == set(CONDITIONS) - {"not_enrolled"}


def test_home_shows_each_role_what_it_can_act_on(admin, operator, auditor, one_of_each):
    Station.objects.create(name="Door", kind="remote")
    Job.objects.create(kind="verify_log", actor=auditor.user.actor, state="failed")
    at_the_desk = {"unfinished", "locked_out", "enrol_again", "sinking", "lapsing", "stations"}
    assert concerns(operator) == at_the_desk
    assert concerns(admin) == at_the_desk | {"held", "expiring", "jobs", "notice"}
    assert concerns(auditor) == {"jobs"}
    for client in (admin, operator, auditor):
        for concern, url, _ in client.get("/").context["concerns"]:
            assert client.get(url).status_code == 200, concern.kind


def test_an_empty_site_shows_first_steps_and_points_to_the_demo(admin, operator):
    assert "First steps" in admin.get("/").text
    assert "make demo" in admin.get("/").text
    assert "First steps" not in operator.get("/").text
    assert "No subjects yet" in operator.get("/subjects/").text


def test_more_rows_take_no_more_queries(admin, one_of_each):
    def queries():
        counts = {}
        for page in ("/", "/subjects/", "/subjects/groups/", "/audit/", "/privacy/", "/settings/"):
            admin.get(page)
            with CaptureQueriesContext(connection) as captured:
                admin.get(page)
            counts[page] = len([query for query in captured if "session" not in query["sql"]])
        return counts

    few = queries()
    one_of_each("2")
    assert queries() == few


def test_the_list_is_searched_filtered_and_sorted(operator, new_subject):
    lab = Group.objects.create(name="R&D")
    new_subject("1", last_name="Zhang", groups=[lab])
    new_subject("2", last_name="de Vries", groups=[lab], status="suspended")
    new_subject("3", last_name="Åberg", external_reference="HR-7")
    assert listed(operator, sort="name") == ["3", "2", "1"]
    assert listed(operator, sort="-code", group="R&D") == ["2", "1"]
    assert listed(operator, group="R&D", status="active") == ["1"]
    assert listed(operator, search="hr-7") == listed(operator, search="aberg") == ["3"]
    assert listed(operator, group="Gone") == listed(operator, sort="search_text") == []


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_an_export_follows_the_filter_and_keeps_names_as_text(admin, new_subject, kind):
    groups = [Group.objects.create(name=name) for name in ("A", "B")]
    new_subject("007", first_name="=1+1", last_name="<b>", groups=groups)
    new_subject("008")
    content = admin.get(f"/subjects/export.{kind}?group=A").getvalue()
    columns = dict.fromkeys(["code", "first name", "last name", "groups"], ())
    [row] = read_table(content, columns, ["code"])
    assert list(row.cells.values()) == ["007", "=1+1", "<b>", "A; B"]
    if kind == "csv":
        assert b",'=1+1," in content
    else:
        assert openpyxl.load_workbook(io.BytesIO(content)).active["B2"].data_type == "s"
    assert Entry.objects.get(action="subjects.exported").details["count"] == "1"
    assert "&lt;b&gt;" in admin.get("/subjects/").text


def test_a_bulk_change_takes_the_ticked_or_the_whole_list(admin, new_subject):
    first, *_ = new_subject(), new_subject(last_name="Oak"), new_subject(last_name="Oak")
    group = Group.objects.create(name="Lab")
    ticked = {"scope": "ticked", "ticked": [first.pk], "group": group.pk}
    admin.post("/subjects/bulk/?search=oak", ticked | {"change": "add_to_group"})
    admin.post("/subjects/bulk/?search=oak", ticked | {"change": "suspend", "scope": "listed"})
    assert listed(admin, group="Lab") == listed(admin, status="active") == [first.code]


@pytest.fixture
def long_change(admin, new_subject, held_jobs, monkeypatch):
    """Three subjects are about to join the group that this returns, in two batches."""
    for module in (listing, bulk):
        monkeypatch.setattr(module, "BATCH", 2)
    new_subject(), new_subject(), new_subject()
    group = Group.objects.create(name="Lab")
    admin.post("/subjects/bulk/", {"scope": "listed", "change": "add_to_group", "group": group.pk})
    return group


def test_a_long_change_shows_progress_and_takes_only_those_who_were_listed(
    admin, new_subject, held_jobs, long_change
):
    assert "Changing subjects" in admin.get("/subjects/").text
    new_subject("latecomer")
    held_jobs()
    assert listed(admin, group="Lab") == ["P001", "P002", "P003"]
    assert Entry.objects.filter(action="subject.changed", actor=admin.user.actor).count() == 3
    assert "Changing subjects" not in admin.get("/subjects/").text


def test_a_long_change_fails_in_words_if_its_group_is_deleted(held_jobs, long_change):
    long_change.delete()
    held_jobs()
    assert Job.objects.get(state="failed").error == "That needs a group that exists."


def test_a_filter_on_a_deleted_group_changes_nobody_rather_than_everybody(admin, new_subject):
    new_subject()
    answer = admin.post("/subjects/bulk/?group=Gone", {"scope": "listed", "change": "suspend"})
    assert answer.status_code == admin.get("/subjects/export.csv?group=Gone").status_code == 400
    assert Subject.objects.get().status == "active"


def test_erasing_many_asks_for_their_number(admin, new_subject):
    new_subject(), new_subject()
    order = {"scope": "listed", "change": "erase"}
    assert "Erase 2 subjects?" in admin.post("/subjects/bulk/", order).text
    new_subject()
    assert "There are 3" in admin.post("/subjects/bulk/", order | {"count": 2}).text
    assert Subject.objects.count() == 3
    admin.post("/subjects/bulk/", order | {"count": 3})
    assert not Subject.objects.exists()

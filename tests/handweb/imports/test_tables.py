from datetime import date, timedelta

import pytest
from django.utils import timezone

from biometrics.tables import write_xlsx
from handweb.audit.models import Entry
from handweb.imports.models import Import, Person
from handweb.imports.receiving import receive_table
from handweb.imports.results import tally
from handweb.imports.rows import Options
from handweb.imports.running import expire_imports
from handweb.subjects.consent import record_consent
from handweb.subjects.models import Consent, Group, Subject
from tests.handweb.imports.uploads import import_table, outcomes, preview_table, run
from tests.site import ACTOR

pytestmark = pytest.mark.usefixtures("site")

TABLE = """code,first name,last name,born,groups,consent
007,Ana,Novak,1985,Staff,yes
008,Bo,=1+1,,staff; Visitors,no
009,Cy,Old,1066,,yes
"""


def test_a_preview_changes_nothing_and_foretells_the_results():
    batch = preview_table(TABLE)
    expected = outcomes(batch)
    assert not Subject.objects.exists()
    assert not Group.objects.exists()
    assert outcomes(run(batch)) == expected == ["registered", "registered", "refused"]
    ana, bo = Subject.objects.all()
    assert (ana.code, ana.name, ana.birth_year, bo.last_name) == ("007", "Ana Novak", 1985, "=1+1")
    assert [group.name for group in bo.groups.all()] == ["Staff", "Visitors"]
    assert (ana.consent is not None, bo.consent, tally(batch).without_consent) == (True, None, 1)
    record_consent(bo, "Bo", ACTOR)
    assert tally(batch).without_consent == 0


def test_the_preview_says_which_columns_were_ignored():
    batch = preview_table("Code,Department,Surname,,Room\nA,Sales,Oak,,4")
    assert batch.reading == "Columns read: code, last name. Ignored: Department, Room."


def test_a_second_run_changes_nothing():
    import_table(TABLE)
    entries = Entry.objects.exclude(action__startswith="import.").count()
    assert outcomes(import_table(TABLE)) == ["unchanged", "unchanged", "refused"]
    assert (Subject.objects.count(), Consent.objects.count()) == (2, 1)
    assert Entry.objects.exclude(action__startswith="import.").count() == entries


def test_two_previews_of_one_table_register_each_person_once():
    one, other = preview_table(TABLE), preview_table(TABLE)
    run(one)
    assert outcomes(run(other)) == ["unchanged", "unchanged", "refused"]


def test_a_workbook_keeps_its_dates_and_leading_zeros():
    day = timezone.localdate() - timedelta(days=3)
    book = write_xlsx({"Notes": [["Read me"]], "People": [["Code", "Signed on"], ["0012", day]]})
    run(receive_table(book, "people.xlsx", Options(), ACTOR))
    assert Subject.objects.get(code="0012").consent.signed_at.date() == day


def test_a_row_fills_gaps_but_overwrites_only_on_request(new_subject):
    subject = new_subject("p1", first_name="Ana", birth_year=1985)
    assert outcomes(import_table("code,first name,last name,age\nP1,,Novak,3")) == ["updated"]
    [refused] = import_table("code,first name\nP1,Eva").people.all()
    assert (refused.problem, refused.name) == ("differs", "")
    subject.refresh_from_db()
    assert (subject.name, subject.birth_year) == ("Ana Novak", 1985)
    import_table("code,first name\nP1,Eva", overwrites=True)
    assert Subject.objects.get().name == "Eva Novak"


def test_a_repeated_code_is_harmless_only_if_the_rows_agree():
    batch = import_table("code,name\nA,Ana\nB,Bo\na,Ana\nB,Eva\n,Nobody\n,Nobody else")
    assert outcomes(batch) == ["registered", "refused", "unchanged", *["refused"] * 3]
    assert "Rows 3 and 5" in batch.people.all()[1].message
    assert [subject.code for subject in Subject.objects.all()] == ["A"]


def test_an_old_table_neither_renews_a_consent_nor_restores_sharing(new_subject):
    lapsed, private = new_subject("A", consent=False), new_subject("B")
    record_consent(lapsed, "A", ACTOR, signed_at=timezone.now() - timedelta(days=4 * 365))
    import_table("code\nA\nB", consented=True, allows_export=True)
    import_table("code,signed on,allows export\nB,2020-01-01,yes")
    assert (lapsed.consent, private.consent.allows_export) == (None, False)
    import_table(f"code,signed on\nA,{timezone.localdate()}")
    assert lapsed.consent is not None


def test_a_consent_from_the_future_refuses_its_row():
    assert outcomes(import_table(f"code,signed on\nA,{date(2099, 1, 1)}")) == ["refused"]
    assert not Subject.objects.exists()


def test_an_import_expires_and_its_subjects_stay():
    old, recent = import_table(TABLE), preview_table("code\nX")
    Import.objects.filter(pk=old.pk).update(created_at=timezone.now() - timedelta(days=8))
    expire_imports()
    assert list(Import.objects.all()) == [recent]
    assert (Person.objects.count(), Subject.objects.count()) == (1, 2)

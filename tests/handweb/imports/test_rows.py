import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from biometrics.tables import Row, UnreadableTable
from handweb.errors import Refused
from handweb.imports.rows import COLUMNS, Options, RowReader, read_rows


def read(text, **options):
    rows = read_rows(text.encode())
    reader = RowReader(rows, Options(**options))
    return [reader.read(row) for row in rows]


def test_a_table_is_read_as_a_spreadsheet_saves_it():
    text = "List, May;;;\r\n\r\nCODE;Surname;First Name;GENDER;Hat\r\n;;;\r\n007;Null;Žiga;M;44"
    assert read(text) == [{"code": "007", "first_name": "Žiga", "last_name": "Null", "sex": "male"}]


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Name", "Ana Maria Novak", {"first_name": "Ana Maria", "last_name": "Novak"}),
        ("Name", "Novak, Ana", {"first_name": "Ana", "last_name": "Novak"}),
        ("Date of birth", "03/04/1985", {"birth_year": 1985}),
        ("Born", "1,985", {"birth_year": 1985}),
        ("Born", "1985.0", {"birth_year": 1985}),
        ("Born", "n/a", {}),
        ("Sex", "Ｍ.", {"sex": "male"}),
        ("Age", "0", {"age": 0}),
        ("Groups", "Staff, Night shift,", {"groups": ["Staff", "Night shift"]}),
    ],
)
def test_a_cell_is_understood(heading, cell, expected):
    assert read(f"code;{heading}\nP1;{cell}") == [{"code": "P1"} | expected]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("born", "85"),
        ("age", "-3"),
        ("sex", "1"),
        ("consent", "withdrawn"),
        ("signed by", "N"),
        ("signed by", "Declined"),
        ("signed on", "01/02/2026"),
        ("signed on", "March 2026"),
        ("signed on", "46054"),
        ("allows export", "ask"),
    ],
)
def test_a_doubtful_cell_is_quoted_in_a_refusal(heading, cell):
    with pytest.raises(Refused, match=f"“{cell}”"):
        read(f"code;{heading}\nP1;{cell}")


@pytest.mark.parametrize("code", ["1.23457E+11", "Total", "---"])
def test_a_rounded_code_or_a_footer_registers_nobody(code):
    with pytest.raises(Refused, match="Code is"):
        read(f"code\n{code}")


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-02-01"],
        ["2026/02/01"],
        ["2026-02-01T09:30:00"],
        ["1.2.2026"],
        ["1 Feb 2026"],
        ["February 1, 2026"],
        ["01/02/2026", "13/02/2026"],
        ["2/1/26", "2/13/26"],
    ],
)
def test_a_date_is_read_when_it_or_its_column_is_clear(cells):
    text = "code;signed on\n" + "\n".join(f"P{n};{cell}" for n, cell in enumerate(cells))
    assert read(text)[0]["consent"]["signed_on"] == "2026-02-01"


def test_the_tables_own_consent_comes_before_what_is_said_of_everyone():
    people = read("code,consent,signed by\nA,yes,\nB,no,Bo\nC,,\nD,,A parent", consented=True)
    assert ["consent" in person for person in people] == [True, False, False, True]
    assert "consent" not in read("code,Consent (yes/no)\nA,no", consented=True)[0]
    assert "consent" in read("code\nA", consented=True)[0]
    assert "consent" not in read("code\nA")[0]


def test_id_is_the_code_only_where_there_is_no_other():
    assert read("ID\n7") == [{"code": "7"}]
    assert read("ID,Code\n7,P1") == [{"code": "P1"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name\nAna", "headed “code”"), ("code,name", "no rows"), ('id\n"7', "quotation mark")],
)
def test_an_unreadable_table_says_why(text, cause):
    with pytest.raises(UnreadableTable, match=cause):
        read(text)


@settings(derandomize=True, max_examples=300, database=None, deadline=None)
@given(st.sampled_from(sorted(COLUMNS)), st.text() | st.text("0123456789/.-:+ TZjan", max_size=25))
def test_any_cell_is_read_or_refused(column, text):
    row = Row(2, {"code": "P1", column: text})
    try:
        outcome = RowReader([row], Options()).read(row)["code"]
    except Refused as refusal:
        outcome = refusal.code
    assert outcome in ("P1", "invalid")

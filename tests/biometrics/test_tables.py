import contextlib
import datetime
import io
import tempfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biometrics import tables
from biometrics.tables import Row, UnreadableTable, read_table, write_csv, write_xlsx

COLUMNS = {"code": ("id",), "last name": ("surname",)}
PEOPLE = [{"code": "007", "last name": "Novak, Ž."}, {"code": "8", "last name": "O'Neil"}]


def read(data):
    data = data.encode() if isinstance(data, str) else data
    return [row.cells for row in read_table(data, COLUMNS, ["code"])]


@pytest.mark.parametrize(
    "text",
    [
        'code,last name\n007,"Novak, Ž."\n8,O\'Neil',
        "\ufeffID;Surname\r\n007\u200b;Novak,\u00a0Ž.\r\n8;O'Neil\r\n",
        "sep=;\nStaff, May\n\n CODE ;Last_Name;Room\n;;\n007;Novak, Ž.;1\n\n8 ;O'Neil\n",
        '"Code";"Surname"\n"007";"Novak, Ž."\n"8";"O\'Neil"\n',
        "Surname\tCode\rNovak, Z\u030c.\t007\rSurname\tCode\rO'Neil\t8\r",
        'code, last name,,\n"=""007""", "Novak, Ž.",,\n8, O\'Neil,,\n',
        "ID:;list 4;\n\nCode;Surname;\n007;Novak, Ž.;\n8;O'Neil;",
        'Code (as on the card),Surname [family]\n007,"Novak, Ž."\n8,O\'Neil',
    ],
)
def test_a_table_as_spreadsheets_save_it_reads_like_a_clean_one(text):
    assert read(text) == PEOPLE


def test_a_workbook_is_read_as_it_is_shown_from_the_sheet_that_has_the_header():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Staff"], [], ["Code", "Surname"], [7, "Novak, Ž."], [8.0, "O'Neil"]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(file := io.BytesIO())
    assert read(file.getvalue()) == PEOPLE
    assert [row.number for row in read_table(file.getvalue(), COLUMNS, ["code"])] == [4, 5]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "No header row"),
        ("code,id\n1,2", "both mean “code”"),
        ("code,surname\n1,Novak, Ana", "Row 2 has more cells"),
        ('code,surname\n1,"Novak\n2,Kos\n3,Zupan\n', "never closed"),
        ('code,surname\n1,"Novak\n2,Kos', "never closed"),
        ("code,surname\n1,Müller".encode("cp1252"), "Row 2 isn't UTF-8"),
        (b"\xd0\xcf\x11\xe0", "old or password-protected"),
        (b"PK\x03\x04", "cut short"),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(data, cause):
    with pytest.raises(UnreadableTable, match=cause):
        read(data)


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 3)
    with pytest.raises(UnreadableTable, match="more than 3 rows"):
        read("code\n1\n2\n3\n4\n")
    assert len(read("code,\n1,\n2,\n3,\n,\n,\n,\n")) == 3


def test_a_sheet_that_is_formatted_to_its_last_row_is_read():
    book = openpyxl.Workbook()
    book.active.append(["Code"])
    book.active.append(["007", None, "a note beside the table"])
    book.active.cell(tables.MAX_ROWS + 10, 1).number_format = "@"
    book.save(file := io.BytesIO())
    assert read(file.getvalue()) == [{"code": "007"}]


@pytest.mark.parametrize(
    ("cells", "codes"), [("17.0\n\n18.0", ["17", "18"]), ("17.0\n17.1", ["17.0", "17.1"])]
)
def test_a_column_of_whole_numbers_loses_its_decimals(cells, codes):
    assert [row["code"] for row in read(f"code\n{cells}")] == codes


@pytest.mark.parametrize(
    ("cell", "number"),
    [("150,5", 150.5), ("１５０", 150), ("1.505E+02", 150.5), ("1,200", None), ("inf", None)],
)
def test_a_number_is_read_only_when_it_is_clear(cell, number):
    assert Row(2, {"dpi": cell}).quantity("dpi", 0, 2000) == number


@given(st.binary(max_size=60) | st.text(',;"\n\r\0 a', max_size=30).map(str.encode))
def test_any_bytes_give_rows_or_a_named_refusal(tail):
    with contextlib.suppress(UnreadableTable):
        assert all(row.keys() == COLUMNS.keys() for row in read(b"code,surname\n" + tail))


@pytest.mark.parametrize(
    "text", ["=1+1", "+1", "-1", "@A1", "{=1}", "<b>", "<r>&</r>", "_x0041_", 'a "b", c', "007"]
)
def test_text_stays_text_and_comes_back_unchanged(text):
    rows = [["code"], [text]]
    workbook = write_xlsx({"A/B": rows})
    assert read(write_csv(rows)) == read(workbook) == [{"code": text}]
    assert write_csv(rows).decode().splitlines()[1][0] not in "=+-@"
    assert openpyxl.load_workbook(io.BytesIO(workbook)).active["A2"].data_type == "s"


def test_a_workbook_never_touches_the_disk(monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/nowhere")
    assert read(write_xlsx({"A": [["code"], ["007"]]})) == [{"code": "007"}]


def test_numbers_stay_numbers_and_characters_that_xml_forbids_are_replaced():
    row = [-1.5, "a\x01\uffff", "x" * 40_000, True, None, datetime.date(2020, 1, 2)]
    [read_back] = openpyxl.load_workbook(io.BytesIO(write_xlsx({"A": [row]}))).active.values
    assert read_back[:5] == (-1.5, "a\ufffd\ufffd", "x" * 32_767, True, None)
    assert read_back[5].date() == row[5]
    assert write_csv([[-1.5, True, None]]).decode("utf-8-sig") == "-1.5,true,\r\n"

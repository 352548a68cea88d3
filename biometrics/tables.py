"""Reading tables as spreadsheets save them, and writing tables that a spreadsheet won't execute."""

import csv
import datetime
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice, tee, zip_longest
from typing import Any

from biometrics.archives import Archive, UnreadableFiles

MAX_TABLE_BYTES = 32 * 2**20
MAX_WORKBOOK_BYTES = 256 * 2**20  # Unpacked. 100,000 rows of ten columns take about 50 MB.
MAX_ROWS = 200_000
MAX_COLUMNS = 200
LAST_SHEET_ROW = 2**20  # Blank rows run down to here once whole columns have been formatted.
HEADER_WITHIN_ROWS = 30
LONGEST_SHEET_NAME = 31
DELIMITERS = ",;\t|"
# What makes a spreadsheet take a CSV cell for a formula, by OWASP's list.
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
# Nobody sees these in a spreadsheet, yet they would make two people of one.
UNSEEN = str.maketrans("\u00a0\u202f", "  ", "\0\u200b\ufeff")
NOT_KNOWN = {"n/a", "na", "#n/a", "null", "none", "nan", "unknown", "-", "–", "—", "?"}
ANSWERS = dict.fromkeys(("true", "yes", "y", "1"), True)
ANSWERS |= dict.fromkeys(("false", "no", "n", "0", ""), False)
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Cell = str | int | float | bool | datetime.date | None
Columns = Mapping[str, Collection[str]]
NumberedRows = Iterator[tuple[int, list[str]]]


class UnreadableTable(ValueError):
    """A table was refused. The message names the cause, and the row where there is one."""


class NoHeader(UnreadableTable):
    pass


@dataclass(frozen=True)
class Row:
    number: int
    """As the spreadsheet shows it, from 1."""
    cells: dict[str, str]
    """Trimmed text for each wanted column that the table has."""
    ignored: Sequence[str] = ()
    """The headings of its other columns."""

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def known(self, column: str) -> str:
        """The cell, or nothing if it says that the value is unknown."""
        return "" if self[column].lower() in NOT_KNOWN else self[column]

    def word(self, column: str) -> str:
        """A keyword or a number, however it was typed."""
        return unicodedata.normalize("NFKC", self.known(column)).lower().removesuffix(".")

    def answer(self, column: str) -> bool | None:
        """None if the cell is neither a yes nor a no. An empty one is a no."""
        return ANSWERS.get(self.word(column))

    def quantity(self, column: str, lowest: float, highest: float) -> float | None:
        """None unless the cell is clearly a number in this range."""
        # Three digits after the mark could be thousands.
        text = self.word(column).replace(",", ".")
        if not re.fullmatch(r"[0-9]+((\.[0-9]+)?e[+-]?[0-9]+|\.[0-9]{1,2}|\.[0-9]{4,})?", text):
            return None
        return float(text) if lowest <= float(text) <= highest else None


def read_table(data: bytes, columns: Columns, required: Collection[str]) -> list[Row]:
    """The rows under the header of a CSV file, or of the first XLSX sheet that has the header.

    `columns` maps each wanted column to its other accepted headings. Case, spaces, punctuation and
    remarks in brackets don't matter. The header names every `required` column.
    """
    if len(data) > MAX_TABLE_BYTES:
        raise UnreadableTable(f"This table is larger than {MAX_TABLE_BYTES // 2**20} MB.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableTable("This is an old or password-protected workbook. Save it as XLSX.")
    headings = {_plain(word): name for name in columns for word in (name, *columns[name])}
    tables = _sheets(data) if data.startswith(b"PK\x03\x04") else _splittings(data)
    number, cells, header, rows = _find_header(tables, headings, required)
    for name in filter(None, header):
        if header.count(name) > 1:
            both = " and ".join(f"“{c}”" for c, h in zip(cells, header, strict=True) if h == name)
            raise UnreadableTable(f"Row {number}: {both} both mean “{name}”. Keep one.")
    body = list(_body(rows, cells, header))
    for name in filter(None, header):
        _restore_whole_numbers(body, name)
    return body


def _find_header(
    tables: Iterable[NumberedRows], headings: Mapping[str, str], required: Collection[str]
) -> tuple[int, list[str], list[str | None], NumberedRows]:
    """The header's row, its cells, the column that each means, and the rows under it."""
    for rows in tables:
        top, ahead = tee(rows)
        found = []
        # Under the wrong separator, quotation marks seem to be misplaced.
        try:
            for number, cells in islice(top, HEADER_WITHIN_ROWS):
                header = [headings.get(_plain(cell)) for cell in cells]
                if set(required) <= set(header):
                    found.append((number, cells, header))
        except UnreadableTable:
            if found:
                raise
        if found:
            # A title row such as "Subject: staff" names a column too, but fewer.
            number, cells, header = max(found, key=lambda row: len(set(row[2]) - {None}))
            return number, cells, header, islice(ahead, number, None)
    wanted = " and ".join(f"“{name}”" for name in required)
    raise NoHeader(f"No header row was found. It needs a column headed {wanted}.")


def _body(rows: NumberedRows, headings: list[str], header: list[str | None]) -> Iterator[Row]:
    ignored = [text for text, name in zip(headings, header, strict=True) if text and not name]
    filled = 0
    for number, cells in rows:
        filled += any(cells)
        if filled > MAX_ROWS or number > LAST_SHEET_ROW:
            raise UnreadableTable(f"This table has more than {MAX_ROWS:,} rows. Split it up.")
        if not any(cells):
            continue
        if any(cells[len(header) :]):
            raise UnreadableTable(
                f"Row {number} has more cells than the header. Give every column a heading, "
                "and put quotes around text that holds the separator."
            )
        padded = cells + [""] * len(header)
        wanted = {name: cell for name, cell in zip(header, padded, strict=False) if name}
        if any(wanted.values()) and cells != headings:
            yield Row(number, wanted, ignored)


def _restore_whole_numbers(rows: Sequence[Row], column: str) -> None:
    """pandas writes a column of whole numbers with a gap as 17.0, which isn't subject 17."""
    filled = [row for row in rows if row.known(column)]
    if all(re.fullmatch(r"[0-9]+\.0", row[column]) for row in filled):
        for row in filled:
            row.cells[column] = row[column].removesuffix(".0")


def _splittings(data: bytes) -> Iterator[NumberedRows]:
    """The text split by each separator in turn. Only the right one yields the header."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableTable(
            f"Row {line} isn't UTF-8 text. Save the table as “CSV UTF-8” or as XLSX."
        ) from error
    for delimiter in sorted(DELIMITERS, key=text.count, reverse=True):
        yield _split(text, delimiter)


def _split(text: str, delimiter: str) -> NumberedRows:
    lines = io.StringIO(text, newline="")
    number = 0
    try:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
        for number, cells in enumerate(reader, 1):
            yield number, [cell and _unguarded(_trimmed(cell)) for cell in cells]
    except csv.Error as error:
        raise UnreadableTable(
            f"Row {number + 1}: a quotation mark is never closed, or text follows the closing one."
        ) from error


def _sheets(data: bytes) -> Iterator[NumberedRows]:
    import openpyxl  # Takes 0.2 s, which most commands have no use for.

    try:
        if Archive(io.BytesIO(data)).unpacked_bytes > MAX_WORKBOOK_BYTES:
            raise UnreadableFiles("This workbook is too large. Save the one sheet as CSV.")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except UnreadableFiles as error:
        raise UnreadableTable(str(error)) from error
    except Exception as error:  # openpyxl lets out whatever its XML and ZIP readers raise.
        raise UnreadableTable("This is not an XLSX workbook. Save it as XLSX or CSV.") from error
    for sheet in book.worksheets:
        if sheet.sheet_state == "visible":
            yield _sheet_rows(sheet)


def _sheet_rows(sheet: Any) -> NumberedRows:
    sheet.reset_dimensions()  # Some programs write a wrong size, and rows past it would be lost.
    try:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            texts = ["" if cell.value is None else _as_shown(cell) for cell in cells[:MAX_COLUMNS]]
            yield number, texts + [""] * (MAX_COLUMNS - len(texts)) * any(texts)
    except Exception as error:
        raise UnreadableTable(f"The sheet “{sheet.title}” is damaged.") from error


def _as_shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, datetime.datetime):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, int | float) and float(value).is_integer():
        # A code such as 007 is often the number 7 with the format 000.
        zeros = re.fullmatch("0+", cell.number_format or "")
        return str(int(value)).zfill(len(zeros[0]) if zeros else 0)
    return _trimmed(str(value))


def _trimmed(text: str) -> str:
    return unicodedata.normalize("NFC", text).translate(UNSEEN).strip()


def _plain(heading: str) -> str:
    return re.sub(r"(?<=.)[(\[][^()[\]]*[)\]]|[\W_]", "", heading.casefold())


def _unguarded(cell: str) -> str:
    """Undo `write_csv`'s apostrophe, and the ="007" that keeps zeros in some programs' exports."""
    if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS):
        return cell[1:]
    return quoted[1] if (quoted := re.fullmatch(r'="([^"]*)"', cell)) else cell


def csv_lines(rows: Iterable[Sequence[Cell]]) -> Iterator[str]:
    """CSV, a row at a time. Text that a spreadsheet would run as a formula gets an apostrophe."""
    line = io.StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow([_guarded(cell) for cell in row])
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def write_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    """A CSV file, with the byte order mark by which Excel knows UTF-8."""
    return "".join(csv_lines(rows)).encode("utf-8-sig")


def _guarded(cell: Cell) -> Cell:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def write_xlsx(sheets: Mapping[str, Iterable[Sequence[Cell]]]) -> bytes:
    """A workbook with a sheet for each title, whose first row is its header. Text stays text."""
    import xlsxwriter

    # In memory, or the rows would pass through a temporary file on their way.
    options = {"in_memory": True, "nan_inf_to_errors": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as book:
        bold = book.add_format({"bold": True})
        for title, content in sheets.items():
            rows = list(content)
            sheet = book.add_worksheet(re.sub(r"[\[\]:*?/\\']", " ", title)[:LONGEST_SHEET_NAME])
            sheet.freeze_panes(1, 0)
            for at, column in enumerate(zip_longest(*rows[:100], fillvalue="")):
                sheet.set_column(at, at, min(max(len(str(cell)) for cell in column), 70) + 3)
            for number, row in enumerate(rows):
                for at, cell in enumerate(row):
                    # Left to itself, XlsxWriter turns some texts into formulas or links.
                    if isinstance(cell, str) and cell:
                        text = NOT_XML.sub("\ufffd", cell)
                        sheet.write_string(number, at, text, None if number else bold)
                    else:
                        sheet.write(number, at, cell)
    return file.getvalue()

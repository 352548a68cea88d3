"""From the rows of a table, as people type them, to what they say of each person."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from http import HTTPStatus
from typing import Any

from dateutil import parser

from biometrics.evaluation.datasets import COLUMNS as LABEL_COLUMNS
from biometrics.evaluation.datasets import OLDEST, SEXES
from biometrics.tables import NoHeader, Row, UnreadableTable, read_table
from handweb.errors import Refused
from handweb.subjects.models import Group, Subject

CODE_HEADINGS = ("subject", "subject code", "subject id", "participant", "participant id")
COLUMNS = {
    "first_name": ("given name", "forename"),
    "last_name": ("surname", "family name"),
    "name": ("full name",),
    "birth_year": ("year of birth", "born", "date of birth", "birth date", "dob"),
    "age": (),
    "sex": ("gender",),
    "external_reference": ("reference", "external id"),
    "groups": ("group",),
    "consent": ("consented", "has consented", "consent given", "consent signed", "signed"),
    "signed_by": ("consent signed by",),
    "signed_on": ("signed at", "consent date", "consent signed on", "date signed"),
    "allows_export": ("export", "sharing", "may be shared"),
}
CONSENT_COLUMNS = {"consent", "signed_by", "signed_on"}
NOT_SIGNED = {"pending", "not yet", "tbd", "declined", "refused", "withdrawn"}
SEX_WORDS = SEXES | {sex: sex for sex in Subject.Sex.values}
SEX_WORDS |= {"d": "other", "non-binary": "other", "": ""}
GROUP_LENGTH = Group._meta.get_field("name").max_length or 0
SIGNER_LENGTH = 200
YEAR = r"(?<![0-9])(?:19|20)[0-9]{2}(?![0-9])"

Details = dict[str, Any]
"""A subject's fields, `groups`, `age` and `consent`. Whatever a row leaves empty is absent."""


@dataclass(frozen=True)
class Options:
    """What the administrator says of a whole import."""

    group: str = ""
    consented: bool = False
    """Everyone has signed the current notice. A table's own consent columns come first."""
    allows_export: bool = False
    overwrites: bool = False
    dpi: float | None = None


def read_rows(data: bytes) -> list[Row]:
    """Raises UnreadableTable."""
    try:
        rows = read_table(data, COLUMNS | {"code": CODE_HEADINGS}, ["code"])
    except NoHeader:
        # Beside a code, "id" is often a database's own number, so it only ever stands in for one.
        rows = read_table(data, COLUMNS | {"code": ("id", *CODE_HEADINGS)}, ["code"])
    if not rows:
        raise UnreadableTable("This table has no rows under its header.")
    return rows


def add_consent_from_labels(labels: bytes, people: Sequence[Row]) -> None:
    """Copy what a table of labels says of each person's consent. Raises UnreadableTable."""
    terms = {name: COLUMNS[name] for name in (*CONSENT_COLUMNS, "allows_export")}
    lines = read_table(labels, LABEL_COLUMNS | terms, ("file", "subject"))
    columns = [column for column in sorted(terms) if lines and column in lines[0].cells]
    if columns and any(person.number and terms.keys() & person.cells.keys() for person in people):
        raise UnreadableTable("The table of subjects has consent columns too. Keep them in one.")
    for column in columns:
        heading = column.replace("_", " ").capitalize()
        said: dict[str, Row] = {}
        # It may be filled in on only one of a person's lines.
        for line in (line for line in lines if line.known(column) and line.known("subject")):
            first = said.setdefault(line["subject"].lower(), line)
            if first.word(column) != line.word(column):
                raise UnreadableTable(
                    f"Rows {first.number} and {line.number} are one person's, and differ in "
                    f"{heading}. Make them agree."
                )
        for person in people:
            found = said.get(person["code"].lower())
            person.cells[column] = found[column] if found else ""


class RowReader:
    def __init__(self, rows: Sequence[Row], options: Options) -> None:
        self._options = options
        # 01/02/2026 could be either. A single 13/02/2026 or 02/13/2026 settles the whole column.
        dates = (re.match(r"([0-9]{1,2})[/-]([0-9]{1,2})[/-]", row["signed_on"]) for row in rows)
        self._day_first = {
            int(found[1]) > 12 for found in dates if found and max(map(int, found.groups())) > 12
        }

    def read(self, row: Row) -> Details:
        """Raises Refused, with a message that quotes the cell at fault."""
        if not row["code"]:
            raise Refused("invalid", "The code is missing.", HTTPStatus.BAD_REQUEST)
        if re.fullmatch(r"[0-9][.,][0-9]+E\+[0-9]+", row["code"]):
            raise _fault(row, "code", "a whole code. Format the column as text, and retype it")
        if re.fullmatch(r"\W+|(grand |sub)?totals?:?", row["code"], re.IGNORECASE):
            raise _fault(row, "code", "a person's code")
        first, last = _names(row)
        if (sex := SEX_WORDS.get(row.word("sex"))) is None:
            raise _fault(row, "sex", "female, male or other")
        details = {
            "code": row["code"],
            "first_name": first,
            "last_name": last,
            "birth_year": _birth_year(row),
            "age": _age(row),
            "sex": sex,
            "external_reference": row.known("external_reference"),
            "groups": self._groups(row),
            "consent": self._consent(row),
        }
        return {name: value for name, value in details.items() if value not in (None, "", [])}

    def _groups(self, row: Row) -> list[str]:
        listed = [*re.split(r"[;,\n]", row.known("groups")), self._options.group]
        names = list(dict.fromkeys(filter(None, map(str.strip, listed))))
        if any(len(name) > GROUP_LENGTH for name in names):
            raise _fault(row, "groups", f"names of up to {GROUP_LENGTH} characters")
        return names

    def _consent(self, row: Row) -> Details | None:
        signed_by, signed_on = row.known("signed_by"), self._date(row)
        says_no = row.answer("signed_by") is False or row.word("signed_by") in NOT_SIGNED
        if signed_by and (says_no or len(signed_by) > SIGNER_LENGTH):
            raise _fault(row, "signed_by", "the name of whoever signed")
        if row.known("consent"):
            given = _answer(row, "consent")
        elif CONSENT_COLUMNS & row.cells.keys():
            given = bool(signed_by or signed_on)
        else:
            given = self._options.consented
        stated = "allows_export" in row.cells
        allows_export = _answer(row, "allows_export") if stated else self._options.allows_export
        consent = {"signed_by": signed_by, "signed_on": signed_on, "allows_export": allows_export}
        return consent if given else None

    def _date(self, row: Row) -> str:
        if not (text := row.known("signed_on")):
            return ""
        if re.match(YEAR, text):
            day_first = {False}
        elif re.match(r"[0-9]+\.", text):  # Nowhere is 1.2.2026 the second of January.
            day_first = {True}
        else:
            day_first = self._day_first if len(self._day_first) == 1 else {True, False}
        readings = {_parsed(text, order) for order in day_first}
        if len(readings) > 1:
            raise _fault(row, "signed_on", "clear about day and month. Write it like 2026-02-01")
        if (found := readings.pop()) is None:
            raise _fault(row, "signed_on", "a date like 2026-02-01")
        return found.isoformat()


def _parsed(text: str, day_first: bool) -> date | None:
    with suppress(ValueError, OverflowError):
        # The parser takes what is missing from its default, so two defaults show a partial date.
        one, other = (
            parser.parse(text, dayfirst=day_first, default=datetime.fromisoformat(default)).date()
            for default in ("2000-01-01", "2004-03-03")
        )
        if one == other and one.year >= 1900:
            return one
    return None


def _names(row: Row) -> tuple[str, str]:
    first, last, whole = (
        " ".join(row[name].split()) for name in ("first_name", "last_name", "name")
    )
    if first or last:
        return first or whole, last  # Beside "surname", "name" is the first name.
    if "," in whole:
        last, _, first = whole.partition(",")
    else:
        first, _, last = whole.rpartition(" ")
    return first.strip(), last.strip()


def _birth_year(row: Row) -> int | None:
    if not (text := row.word("birth_year")):
        return None
    if grouped := re.fullmatch(r"([12])[,.' ]?([0-9]{3})([.,]00?)?", text):
        return int(grouped[1] + grouped[2])
    if len(years := re.findall(YEAR, text)) != 1:
        raise _fault(row, "birth_year", "a year of four digits, or a date with one")
    return int(years[0])


def _age(row: Row) -> int | None:
    if (age := row.quantity("age", 0, OLDEST)) is None and row.known("age"):
        raise _fault(row, "age", "a number of years")
    return None if age is None else int(age)


def _answer(row: Row, column: str) -> bool:
    if (answer := row.answer(column)) is None:
        raise _fault(row, column, "yes or no")
    return answer


def _fault(row: Row, column: str, expected: str) -> Refused:
    heading = column.replace("_", " ").capitalize()
    message = f"{heading} is “{row[column][:60]}”, which is not {expected}."
    return Refused("invalid", message, HTTPStatus.BAD_REQUEST)

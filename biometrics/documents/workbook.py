"""A document's tables as an XLSX workbook, with numbers that can be worked with."""

from collections.abc import Iterator, Sequence

from biometrics.documents.model import Document, Figure, Table
from biometrics.tables import LONGEST_SHEET_NAME, Cell, write_xlsx


def write_workbook(document: Document) -> bytes:
    opening = [document.title, document.subtitle, document.warning]
    opening += [*document.summary, *document.cautions]
    sheets: dict[str, list[Sequence[Cell]]] = {"Summary": [[text] for text in opening if text]}
    for section in document.sections:
        for table in section.blocks:
            if isinstance(table, Table):
                remarks = [table.title, table.note if table.rows else table.empty, document.warning]
                # A sheet's name is cut short, which could make two alike.
                number = f"{len(sheets)} " if len(table.title) > LONGEST_SHEET_NAME else ""
                sheets[number + table.title] = [*flattened(table), [], *([t] for t in remarks if t)]
    return write_xlsx(sheets)


def flattened(table: Table) -> Iterator[list[Cell]]:
    """The header and the rows, with a column for each number of a figure."""
    parts = [
        next((list(c.numbers) for row in table.rows if isinstance(c := row[at], Figure)), [""])
        for at in range(len(table.header))
    ]
    yield [
        f"{title} {part}".strip()
        for title, of in zip(table.header, parts, strict=True)
        for part in of
    ]
    for row in table.rows:
        yield [
            cell.numbers[part] if isinstance(cell, Figure) else cell
            for cell, of in zip(row, parts, strict=True)
            for part in of
        ]

"""A document on A4."""

import io
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from reportlab import platypus
from reportlab.lib.pagesizes import A4
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import CondPageBreak, Flowable, PageBreak, Spacer

from biometrics.documents import typography as styles
from biometrics.documents.drawing import draw
from biometrics.documents.model import MOST_ROWS, Block, Cell, Chart, Document, Table, shown
from biometrics.documents.typography import paragraph, printable

MARGIN = 54
TEXT_WIDTH = A4[0] - 2 * MARGIN
GUTTER = 18
PADDING = 4
KEPT_WHOLE = 600
# A row can't be split between pages.
LONGEST_CELL = 1200


def write_pdf(document: Document) -> bytes:
    def footer(canvas: Canvas, _: Any) -> None:
        canvas.setFont(styles.REGULAR, 8)
        canvas.setFillColor(styles.MUTED)
        running = printable(f"{document.title} · {document.subtitle}")
        canvas.drawString(MARGIN, 32, running if len(running) < 110 else f"{running[:108]}…")
        canvas.drawRightString(A4[0] - MARGIN, 32, f"Page {canvas.getPageNumber()}")
        if canvas.getPageNumber() > 1:
            canvas.setFillColor(styles.WARNING)
            canvas.drawString(MARGIN, A4[1] - 34, document.warning)

    frame = platypus.Frame(MARGIN, MARGIN, TEXT_WIDTH, A4[1] - 2 * MARGIN, 0, 0, 0, 0)
    platypus.BaseDocTemplate(
        file := io.BytesIO(),
        pagesize=A4,
        pageTemplates=[platypus.PageTemplate(frames=[frame], onPage=footer)],
        title=f"{document.title}: {document.subtitle}",
        author="handweb",
        lang="en-GB",
        initialFontName=styles.REGULAR,
    ).build([*_opening(document), *_sections(document)])
    return file.getvalue()


def _opening(document: Document) -> Iterator[Flowable]:
    yield paragraph(document.title, styles.TITLE)
    yield paragraph(document.subtitle, styles.SUBTITLE)
    if document.warning:
        yield paragraph(document.warning, styles.BANNER)
    yield paragraph("Summary", styles.HEADING)
    yield from (paragraph(text, styles.BODY) for text in document.summary)
    if document.cautions:
        yield paragraph("Bear in mind", styles.SUBHEADING)
        yield from (paragraph(text, styles.BULLET, "•") for text in document.cautions)
    yield Spacer(0, 48)
    lines = [("LINEABOVE", (at, 0), (at, 0), 0.5, styles.INK) for at in (0, 2, 4)]
    yield platypus.Table(
        [[paragraph(text, styles.NOTE) for text in ("Reviewed by", "", "Signature", "", "Date")]],
        [TEXT_WIDTH * share for share in (0.36, 0.04, 0.36, 0.04, 0.2)],
        style=[*lines, ("LEFTPADDING", (0, 0), (-1, -1), 0)],
    )
    yield PageBreak()


def _sections(document: Document) -> Iterator[Flowable]:
    for section in document.sections:
        heading = [paragraph(section.title, styles.HEADING)]
        for unit in _units(section.blocks):
            # A unit that could fill most of a page starts where it is, and runs on.
            height = sum(part.wrap(TEXT_WIDTH, A4[1])[1] for part in unit)
            yield CondPageBreak((height if height < KEPT_WHOLE else 120) + 30 + 40 * len(heading))
            yield from (*heading, *unit)
            heading = []


def _units(blocks: Sequence[Block]) -> Iterator[list[Flowable]]:
    for are_charts, run in groupby(blocks, lambda block: isinstance(block, Chart)):
        yield from (_charts if are_charts else _flowing)(list(run))


def _flowing(blocks: Sequence[Any]) -> Iterator[list[Flowable]]:
    for block in blocks:
        if isinstance(block, str):
            yield [paragraph(block, styles.BODY)]
        elif not block.rows:
            yield [paragraph(block.title, styles.SUBHEADING), paragraph(block.empty, styles.NOTE)]
        else:
            more = len(block.rows) - MOST_ROWS
            note = block.note + f" {more:,} more rows are in the JSON and the XLSX." * (more > 0)
            title = paragraph(block.title, styles.SUBHEADING)
            yield [title, paragraph(note, styles.NOTE), _table(block)]


def _charts(charts: Sequence[Any]) -> Iterator[list[Flowable]]:
    """Two abreast."""
    width = (TEXT_WIDTH - GUTTER) / 2
    cells = [
        [
            paragraph(chart.title, styles.SUBHEADING),
            draw(chart, width),
            paragraph(chart.caption, styles.NOTE),
        ]
        for chart in charts
    ]
    for left, right in zip(cells[::2], [*cells[1::2], []], strict=False):
        flush = [(side, (0, 0), (-1, -1), 0) for side in ("LEFTPADDING", "RIGHTPADDING")]
        style = [*flush, ("VALIGN", (0, 0), (-1, -1), "TOP"), ("TOPPADDING", (0, 0), (-1, -1), 8)]
        yield [platypus.Table([[left, "", right]], [width, GUTTER, width], style=style)]


def _table(table: Table) -> Flowable:
    numeric = [table.is_numeric(column) for column in range(len(table.header))]
    header = [
        paragraph(text, styles.NUMBER_HEADER if is_number else styles.HEADER)
        for text, is_number in zip(table.header, numeric, strict=True)
    ]
    rows = [list(map(_cell, row, numeric)) for row in table.rows[:MOST_ROWS]]
    every = (0, 0), (-1, -1)
    return platypus.Table(
        [header, *rows],
        _widths(table),
        repeatRows=1,
        style=[
            ("FONTNAME", *every, styles.REGULAR),
            ("VALIGN", *every, "TOP"),
            ("VALIGN", (0, 0), (-1, 0), "BOTTOM"),
            ("LINEBELOW", *every, 0.4, styles.RULE),
            ("LINEBELOW", (0, 0), (-1, 0), 0.7, styles.INK),
            *((side, *every, PADDING) for side in ("LEFTPADDING", "RIGHTPADDING")),
            *((side, *every, 2.5) for side in ("TOPPADDING", "BOTTOMPADDING")),
            ("LEFTPADDING", (0, 0), (0, -1), 0),
        ],
    )


def _cell(cell: Cell, is_number: bool) -> list[Flowable]:
    text, details = shown(cell)
    main = paragraph(text[:LONGEST_CELL], styles.NUMBER if is_number else styles.CELL)
    return [main, *(paragraph(detail, styles.DETAIL) for detail in details)]


def _widths(table: Table) -> list[float]:
    """Narrow columns get all that they need, and the widest ones wrap."""

    def needed(column: int) -> float:
        texts = [(word, styles.HEADER) for word in table.header[column].split()]
        for text, details in (shown(row[column]) for row in table.rows[:MOST_ROWS]):
            texts += [(text, styles.CELL), *((detail, styles.DETAIL) for detail in details)]
        widths = (stringWidth(printable(text), s.fontName, s.fontSize) for text, s in texts)
        return max(widths, default=0) + 2 * PADDING + 2

    widths = [needed(column) for column in range(len(table.header))]
    left = TEXT_WIDTH
    for done, column in enumerate(sorted(range(len(widths)), key=widths.__getitem__)):
        widths[column] = min(widths[column], left / (len(widths) - done))
        left -= widths[column]
    return [width + left / len(widths) for width in widths]

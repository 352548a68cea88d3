"""What a document is made of. All text is plain: whatever renders it escapes it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

MOST_ROWS = 400
"""Of one table on a page or in a PDF. A workbook has them all."""

Point = tuple[float, float]


class Figure(NamedTuple):
    """A cell that shows a headline over smaller lines, and is several numbers in a workbook."""

    headline: str
    details: Sequence[str]
    numbers: dict[str, float | int | None]
    """By what each adds to the column's heading."""


Cell = str | int | float | Figure | None


@dataclass(frozen=True)
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    empty: str = "None."

    def is_numeric(self, column: int) -> bool:
        return not any(isinstance(row[column], str) and row[column] for row in self.rows)


def shown(cell: Cell) -> tuple[str, Sequence[str]]:
    """A cell's text, and the smaller lines under it."""
    match cell:
        case Figure(headline, details):
            return headline, details
        case int():
            return f"{cell:,}", ()
        case float():
            return f"{float(f'{cell:.4g}'):,g}", ()
    return "–" if cell is None else cell, ()


# Marks of a chart, in pixels from its top left. A style is one or more of the pages' CSS classes.


class Line(NamedTuple):
    points: Sequence[Point]
    style: str


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float
    style: str


class Dot(NamedTuple):
    x: float
    y: float
    style: str


class Text(NamedTuple):
    x: float
    y: float
    text: str
    anchor: str = "middle"
    style: str = ""
    upwards: bool = False


Mark = Line | Box | Dot | Text
DOT_RADIUS = 3.5


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    width: float
    height: float
    marks: Sequence[Mark]
    legend: Sequence[tuple[str, str]] = ()
    """The style and name of each series."""


Block = str | Table | Chart


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    warning: str
    """Repeated on every page."""
    summary: Sequence[str]
    cautions: Sequence[str]
    sections: Sequence[Section] = field(default_factory=tuple)

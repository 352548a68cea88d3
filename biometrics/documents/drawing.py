"""A chart for print, in the colours and dashes that the pages' style sheet gives it."""

from reportlab.graphics import shapes
from reportlab.lib.colors import HexColor, white
from reportlab.pdfbase.pdfmetrics import stringWidth

from biometrics.documents.model import DOT_RADIUS, Box, Chart, Dot, Line, Mark, Text
from biometrics.documents.typography import BOLD, INK, MUTED, REGULAR, RULE, printable

STROKES: dict[str, tuple[str, list[float] | None]] = {
    "series-1": ("#0b6569", None),
    "series-2": ("#b8570f", [7, 3]),
    "series-3": ("#6350b5", [2, 3]),
    "series-4": ("#ad3570", [9, 3, 2, 3]),
    "series-5": ("#55751a", [12, 4]),
    "series-6": ("#566164", [4, 4]),
    "gridline": (RULE, None),
    "axis": ("#8a8c86", None),
    "threshold": (INK, [5, 4]),
}
STROKES |= {"genuine": STROKES["series-1"], "impostor": STROKES["series-2"]}
TEXT_SIZE = 13
LEGEND_ROW = 18


def draw(chart: Chart, width: float) -> shapes.Drawing:
    legend = _legend(chart)
    height = max([chart.height, *(mark.y + 4 for mark in legend if isinstance(mark, Text))])
    scale = width / chart.width
    group = shapes.Group(*(_shape(mark, height) for mark in [*chart.marks, *legend]))
    group.scale(scale, scale)
    return shapes.Drawing(width, height * scale, group)


def _legend(chart: Chart) -> list[Mark]:
    marks: list[Mark] = []
    x, y = 0.0, chart.height + LEGEND_ROW
    for style, name in chart.legend:
        needed = 48 + stringWidth(name, REGULAR, TEXT_SIZE)
        if x + needed > chart.width:
            x, y = 0, y + LEGEND_ROW
        marks += [
            Line([(x, y - 4), (x + 28, y - 4)], f"line {style}"),
            Text(x + 33, y, name, "start"),
        ]
        x += needed
    return marks


def _shape(mark: Mark, height: float) -> shapes.Shape:
    styles = mark.style.split()
    hexadecimal, dash = next((STROKES[s] for s in styles if s in STROKES), STROKES["series-1"])
    colour = HexColor(hexadecimal)
    match mark:
        case Line(points):
            return shapes.PolyLine(
                [number for x, y in points for number in (x, height - y)],
                strokeColor=colour,
                strokeDashArray=dash,
                strokeWidth=2 if "line" in styles else 1,
                strokeLineJoin=1,
            )
        case Box(x, y, wide, tall):
            fill = colour.clone(alpha=0.18 if "area" in styles else 1)
            return shapes.Rect(x, height - y - tall, wide, tall, fillColor=fill, strokeColor=None)
        case Dot(x, y):
            fill = white if "hollow" in styles else colour
            return shapes.Circle(
                x, height - y, DOT_RADIUS, fillColor=fill, strokeColor=colour, strokeWidth=1.5
            )
    text = shapes.String(
        0,
        0,
        printable(mark.text),
        textAnchor=mark.anchor,
        fontName=BOLD if "label" in styles else REGULAR,
        fontSize=TEXT_SIZE,
        fillColor=HexColor(INK if "label" in styles else MUTED),
    )
    placed = shapes.Group(text)
    placed.translate(mark.x, height - mark.y)
    placed.rotate(90 if mark.upwards else 0)
    return placed

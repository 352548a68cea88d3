"""The tables and charts of `biometrics.documents`, on a page."""

from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from biometrics.documents.model import (
    DOT_RADIUS,
    MOST_ROWS,
    Block,
    Box,
    Chart,
    Dot,
    Line,
    Mark,
    Table,
    shown,
)
from biometrics.evaluation.glossary import GLOSSARY

register = template.Library()

MEANINGS = {term: meaning for terms, meaning in GLOSSARY.items() for term in terms.split(", ")}


@register.inclusion_tag("documents/chart.html")
def chart(drawn: Chart) -> dict[str, Any]:
    return {"chart": drawn, "marks": format_html_join("", "{}", ([_svg(m)] for m in drawn.marks))}


@register.inclusion_tag("documents/block.html")
def block_of(block: Block) -> dict[str, Any]:
    """A paragraph, or a card that holds a chart or a table."""
    if not isinstance(block, Table):
        return {"chart" if isinstance(block, Chart) else "text": block}
    numeric = [block.is_numeric(column) for column in range(len(block.header))]
    return {
        "table": block,
        "header": zip(block.header, numeric, map(MEANINGS.get, block.header), strict=True),
        "rows": [zip(map(shown, row), numeric, strict=True) for row in block.rows[:MOST_ROWS]],
        "more": max(len(block.rows) - MOST_ROWS, 0),
    }


def _svg(mark: Mark) -> str:
    match mark:
        case Line(points, style):
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            return format_html('<polyline class="{}" points="{}"/>', style, path)
        case Box(x, y, width, height, style):
            size = _numbers(x, y, width, height)
            return format_html(
                '<rect class="{}" x="{}" y="{}" width="{}" height="{}"/>', style, *size
            )
        case Dot(x, y, style):
            place = _numbers(x, y, DOT_RADIUS)
            return format_html('<circle class="{}" cx="{}" cy="{}" r="{}"/>', style, *place)
    x, y = (-mark.y, mark.x) if mark.upwards else (mark.x, mark.y)
    return format_html(
        '<text class="{}" x="{}" y="{}" text-anchor="{}" transform="rotate({})">{}</text>',
        *(mark.style, *_numbers(x, y), mark.anchor, -90 * mark.upwards, mark.text),
    )


def _numbers(*values: float) -> list[str]:
    return [f"{value:.1f}" for value in values]

"""The PDF's type. Its font is embedded, and covers Latin, Greek and Cyrillic."""

from importlib.resources import files
from xml.sax.saxutils import escape

from reportlab.lib.enums import TA_RIGHT
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase.pdfmetrics import getFont, registerFont
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph

INK, MUTED, RULE, ACCENT = "#1b2426", "#566164", "#dfddd5", "#0b6569"
WARNING, WARNING_GROUND = "#7d5200", "#fbf0d6"
REGULAR, BOLD = "SourceSansPro-Regular", "SourceSansPro-Semibold"

for font in (REGULAR, BOLD):
    registerFont(TTFont(font, str(files("font_source_sans_pro") / "files" / f"{font}.ttf")))


def _style(size: float, font: str = REGULAR, colour: str = INK, **more: object) -> ParagraphStyle:
    return ParagraphStyle(
        "", fontName=font, fontSize=size, leading=size * 1.3, textColor=colour, **more
    )


TITLE = _style(24, BOLD)
SUBTITLE = _style(11.5, colour=MUTED, spaceAfter=10)
HEADING = _style(14, BOLD, ACCENT, spaceBefore=16, spaceAfter=4)
SUBHEADING = _style(10.5, BOLD, spaceBefore=10, spaceAfter=4)
BODY = _style(10.5, spaceAfter=6)
BULLET = _style(9.5, spaceAfter=3, leftIndent=10, bulletFontName=REGULAR)
NOTE = _style(8.5, colour=MUTED, spaceBefore=4, spaceAfter=4)
BANNER = _style(
    10, BOLD, WARNING, backColor=WARNING_GROUND, borderPadding=6, spaceBefore=8, spaceAfter=8
)
CELL = _style(8.5)
NUMBER = _style(8.5, alignment=TA_RIGHT)
DETAIL = _style(7, colour=MUTED, alignment=TA_RIGHT)
HEADER = _style(8, BOLD, MUTED)
NUMBER_HEADER = _style(8, BOLD, MUTED, alignment=TA_RIGHT)


def printable(text: str) -> str:
    """A character that the font lacks is spelt as its code point, so that names stay distinct."""
    known = getFont(REGULAR).face.charToGlyph
    return "".join(c if ord(c) in known or c.isspace() else f"[U+{ord(c):04X}]" for c in text)


def paragraph(text: str, style: ParagraphStyle, bullet: str | None = None) -> Paragraph:
    return Paragraph(escape(printable(text)), style, bullet)

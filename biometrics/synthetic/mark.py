"""The mark that a synthetic hand's file carries."""

import io

from PIL import Image, PngImagePlugin

from biometrics.synthetic.bed import Pixels

MARK = "handweb synthetic hand"
HEADER_BYTES = 256
"""A PNG's text chunk and a JPEG's comment are written before the pixels, within this much."""


def is_synthetic(data: bytes) -> bool:
    """Whether this file says that it was generated. It is a label for honest use, not a proof."""
    return MARK.encode() in data[:HEADER_BYTES]


def marked_png(pixels: Pixels, dpi: float) -> bytes:
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", MARK)
    return _saved(pixels, "PNG", dpi, pnginfo=text, compress_level=1)


def marked_jpeg(pixels: Pixels, dpi: float) -> bytes:
    return _saved(pixels, "JPEG", dpi, comment=MARK, quality=92)


def _saved(pixels: Pixels, kind: str, dpi: float, **options: object) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, dpi=(dpi, dpi), **options)
    return file.getvalue()

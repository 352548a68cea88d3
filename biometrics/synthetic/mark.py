"""The mark that a synthetic hand's file carries."""

MARK = "handweb synthetic hand"
HEADER_BYTES = 256
"""A PNG's text chunk and a JPEG's comment are written before the pixels, within this much."""


def is_synthetic(data: bytes) -> bool:
    """Whether this file says that it was generated. It is a label for honest use, not a proof."""
    return MARK.encode() in data[:HEADER_BYTES]

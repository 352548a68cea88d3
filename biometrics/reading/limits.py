"""What is read, and what is refused for its size."""

from biometrics.problems import Problem, Unusable

MAX_BYTES = 256 * 2**20
"""An uncompressed A4 scan at 600 dpi in 16-bit colour takes 200 MiB."""
MAX_PIXELS = 50_000_000
"""A4 at 600 dpi has 35 million, a legal-size bed 43, and a 48-megapixel photograph 49."""
MIN_DPI = 50
MAX_DPI = 600
WORKING_SIDE = 1280
"""An A4 bed keeps 75 to 100 dpi within this length, at which creases are still a pixel wide."""
MIN_WORKING_SIDE = 16


def check_bytes(count: int) -> None:
    if count > MAX_BYTES:
        raise Unusable(
            Problem.TOO_LARGE,
            f"This file is larger than {MAX_BYTES >> 20} MiB. Scan at 150 dpi, which is plenty.",
        )


def check_size(width: int, height: int) -> None:
    """Called with what a header says, before any memory is spent on pixels."""
    if width * height > MAX_PIXELS:
        raise too_many_pixels()
    if min(width, height) < MIN_WORKING_SIDE * reduction_for(width, height):
        raise Unusable(
            Problem.TOO_SMALL,
            f"At {width} × {height} pixels this picture is too small or too narrow to show a "
            "hand. Scan the whole glass at 150 dpi.",
        )


def too_many_pixels() -> Unusable:
    return Unusable(
        Problem.TOO_LARGE,
        f"This picture has more than {MAX_PIXELS // 10**6} million pixels. "
        "Scan at 150 dpi, which is plenty.",
    )


def reduction_for(width: int, height: int) -> int:
    return max(1, -(-max(width, height) // WORKING_SIDE))


def several_pages() -> Unusable:
    return Unusable(
        Problem.SEVERAL_PAGES, "This file has several pages. Save each scan as a file of its own."
    )

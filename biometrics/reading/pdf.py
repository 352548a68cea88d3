"""The picture on a PDF's one page.

A PDF is a program for drawing, and no header says what it will cost. So it is drawn in a child
process, under limits of time and memory. That also keeps PDFium, which is not thread-safe, out of
threaded servers.
"""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biometrics.problems import Problem, Unusable
from biometrics.reading.limits import MAX_PIXELS, check_size, several_pages, too_many_pixels

CHILD = Path(__file__).with_name("pdf_child.py")
MAX_SECONDS = 30
END_WITHIN_BYTES = 2048


def render_page(data: bytes) -> tuple[NDArray[np.uint8], float]:
    """RGB pixels at the resolution of the scan inside, and the dpi that the page implies."""
    # PDFium would mend a file that lacks its end, and draw what there is of the picture.
    if b"%%EOF" not in data[-END_WITHIN_BYTES:]:
        raise EOFError
    command = [sys.executable, "-P", str(CHILD), str(MAX_PIXELS)]
    try:
        child = subprocess.run(command, input=data, capture_output=True, timeout=MAX_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise _too_costly() from error
    if child.returncode < 0:
        raise _too_costly()
    start = child.stdout.index(b"\n") + 1
    match json.loads(child.stdout[:start]):
        case {"width": width, "height": height, "dpi": dpi}:
            check_size(width, height)
            return np.frombuffer(child.stdout, np.uint8, offset=start).reshape(
                height, width, 3
            ), dpi
        case "several_pages":
            raise several_pages()
        case "too_large":
            raise too_many_pixels()
        case "locked":
            raise Unusable(Problem.NOT_AN_IMAGE, "This PDF has a password. Save it without one.")
        case _:
            raise Unusable(Problem.NOT_AN_IMAGE, "This PDF holds no scanned picture.")


def _too_costly() -> Unusable:
    return Unusable(
        Problem.TOO_LARGE, "This PDF takes too much time or memory to draw. Save the scan as a PNG."
    )

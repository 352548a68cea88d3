"""The unit of every benchmark: one Pillow decode of a 1600×1200 JPEG from `camera/`.

Times in this unit carry over between machines far better than milliseconds do.
"""

import io
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

from PIL import Image

from tests.needs import HANDS

Item = TypeVar("Item")


def camera_images() -> list[Path]:
    images = sorted((HANDS / "camera").glob("*.jpg"))
    if not images:
        sys.exit(f"No JPEGs in {HANDS / 'camera'}: set HANDWEB_TEST_HANDS to the hands' folder.")
    return images


def median_seconds(work: Callable[[Item], object], items: Iterable[Item]) -> float:
    """Median processor time of `work` on each item, which other programs disturb little."""
    times = []
    for item in items:
        start = time.process_time()
        work(item)
        times.append(time.process_time() - start)
    return statistics.median(times)


@cache
def decode_seconds() -> float:
    """How long one decode takes on this machine."""
    files = [path.read_bytes() for path in camera_images()[::6]]
    return median_seconds(lambda data: Image.open(io.BytesIO(data)).load(), files)


def report(work: str, seconds: float, bar: float | None = None) -> None:
    """Print one line of a benchmark: its time in decodes, beside the most that it may take."""
    decodes = seconds / decode_seconds()
    verdict = "" if bar is None else f"  {'within' if decodes <= bar else 'OVER'} {bar:g}"
    print(f"{work:58}{seconds * 1000:10.3f} ms{decodes:10.4f} decodes{verdict}")


if __name__ == "__main__":
    report("One decode", decode_seconds())

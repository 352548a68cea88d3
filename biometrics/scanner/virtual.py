"""A scanner with no hardware: SANE's `pnm` backend, which scans a file."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from biometrics.scanner.acquiring import Scanner


@contextmanager
def file_scanner(
    pixels: NDArray[np.uint8], options: Mapping[str, str] | None = None
) -> Iterator[Scanner]:
    """It gives these pixels through the real library, and reports the usual 150 dpi."""
    with tempfile.TemporaryDirectory(prefix="handweb-") as name:
        folder = Path(name)
        # SANE's own configuration would load every driver, and some search the network.
        (folder / "dll.conf").write_text("pnm\n")
        Image.fromarray(pixels).save(folder / "bed.pnm")
        with_file = {**(options or {}), "filename": str(folder / "bed.pnm")}
        yield Scanner("pnm:0", options=with_file, config=folder)

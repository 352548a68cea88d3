"""From SANE's frames of raw bytes to a picture."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from biometrics.reading.limits import MAX_PIXELS
from biometrics.scanner.faults import Fault, ScannerFault

GREY, RGB, RED, GREEN, BLUE = range(5)


@dataclass
class Frame:
    kind: int
    width: int
    lines: int
    """−1 when the driver can't tell beforehand."""
    bytes_per_line: int
    depth: int
    data: bytearray = field(default_factory=bytearray)

    def __post_init__(self) -> None:
        if self.depth not in (8, 16) or not GREY <= self.kind <= BLUE:
            raise ScannerFault(Fault.UNSUPPORTED, "It offers neither grey nor colour.")
        if not 0 < self.width * self._channels * self.depth // 8 <= self.bytes_per_line:
            raise ScannerFault(Fault.UNSUPPORTED, "Its driver describes a picture with no width.")
        self._check_lines(self.lines)

    def add(self, data: bytes) -> None:
        self.data += data
        self._check_lines(self._lines_read)

    @property
    def share_read(self) -> float:
        """Of the whole scan, of which one colour's frame is a third."""
        share = min(self._lines_read / self.lines, 1) if self.lines > 0 else 0
        return share / 3 if self.kind >= RED else share

    def pixels(self) -> NDArray[np.uint8]:
        lines = self._lines_read
        # A driver that ends early reports no error.
        if lines < max(self.lines, 1):
            raise ScannerFault(Fault.SHORT_IMAGE)
        rows = np.frombuffer(self.data, np.uint8, lines * self.bytes_per_line).reshape(lines, -1)
        rows = rows[:, : self.width * self._channels * self.depth // 8]
        if self.depth == 16:
            rows = (rows.view(np.uint16) >> 8).astype(np.uint8)
        return rows.reshape(lines, self.width, 3) if self.kind == RGB else rows

    @property
    def _channels(self) -> int:
        return 3 if self.kind == RGB else 1

    @property
    def _lines_read(self) -> int:
        return len(self.data) // self.bytes_per_line

    def _check_lines(self, lines: int) -> None:
        if lines * self.width > MAX_PIXELS:
            raise ScannerFault(Fault.UNSUPPORTED, "The picture would have too many pixels.")


def assemble(frames: list[Frame]) -> NDArray[np.uint8]:
    """One frame of grey or colour, or one of each colour in any order."""
    planes = {frame.kind: frame.pixels() for frame in frames}
    if frames[0].kind in (GREY, RGB):
        return np.ascontiguousarray(planes[frames[0].kind])
    if set(planes) != {RED, GREEN, BLUE} or len({plane.shape for plane in planes.values()}) > 1:
        raise ScannerFault(Fault.SHORT_IMAGE)
    return np.dstack([planes[RED], planes[GREEN], planes[BLUE]])

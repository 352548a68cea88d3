"""What is kept of a hand in order to recognise it."""

import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction import EXTRACTOR_VERSION, MEASUREMENTS, Hand, Side, extract
from biometrics.extraction.creases import Creases
from biometrics.extraction.shape import Shape
from biometrics.reading import read_scan

# Extractor version, whether the hand is a left one, and the length of the shape.
HEADER = struct.Struct("<H?H")
POINTS = 48
NUMBERS = len(MEASUREMENTS) + 2 * POINTS


@dataclass(frozen=True, eq=False)
class Template:
    """One scan of one hand. It depends on no fitted parameter, so a refit never touches it."""

    version: int
    """Of the extractor that made it."""
    side: Side
    measurements: NDArray[np.float32]
    """The ten of MEASUREMENTS, in order."""
    points: NDArray[np.float32]
    """48 × 2, upright."""
    shape: Shape
    creases: Creases

    @classmethod
    def of(cls, hand: Hand) -> Self:
        measurements = np.array([hand.measurements[name] for name in MEASUREMENTS], np.float32)
        points = hand.upright_points.astype(np.float32)
        return cls(EXTRACTOR_VERSION, hand.side, measurements, points, hand.shape, hand.creases)

    @classmethod
    def read(cls, image: bytes | Path, dpi: float | None = None) -> Self:
        """From an image file, or raise Unusable. Give `dpi` only if it is known to be true."""
        return cls.of(extract(read_scan(image, dpi)))

    @property
    def absolute(self) -> bool:
        """Whether the scale was known, so that sizes are in millimetres."""
        return self.shape.absolute

    def without_scale(self) -> Self:
        """The same hand, to be matched as if no dpi had been stated."""
        return replace(self, shape=replace(self.shape, absolute=False))

    def to_bytes(self) -> bytes:
        shape = self.shape.to_bytes()
        header = HEADER.pack(self.version, self.side is Side.LEFT, len(shape))
        numbers = np.append(self.measurements, self.points).astype("<f4")
        return header + numbers.tobytes() + shape + self.creases.to_bytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises ValueError for bytes that aren't laid out as this extractor's templates."""
        try:
            version, is_left, shape_length = HEADER.unpack_from(data)
            numbers = np.frombuffer(data, "<f4", NUMBERS, HEADER.size)
            start = HEADER.size + numbers.nbytes
            return cls(
                version,
                Side.LEFT if is_left else Side.RIGHT,
                numbers[: len(MEASUREMENTS)],
                numbers[len(MEASUREMENTS) :].reshape(POINTS, 2),
                Shape.from_bytes(data[start : start + shape_length]),
                Creases.from_bytes(data[start + shape_length :]),
            )
        except (struct.error, ValueError) as error:
            raise ValueError("This is not a template of the current extractor.") from error

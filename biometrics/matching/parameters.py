"""Everything that is learned from labelled hands: statistics pooled over many people."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching.calibration import Calibration
from biometrics.matching.creases import CreaseModel
from biometrics.matching.fusion import Fusion
from biometrics.matching.shape import ShapeModel

SHIPPED = Path(__file__).with_name("parameters.npz")


@dataclass(frozen=True, eq=False)
class Parameters:
    shape: ShapeModel
    creases: CreaseModel
    fusion: Fusion
    calibrations: Mapping[str, Calibration]
    """By the matcher's name."""

    @staticmethod
    @cache
    def shipped() -> "Parameters":
        return Parameters.load(SHIPPED)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.from_bytes(path.read_bytes())

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the numbers, in hexadecimal, however they were compressed."""
        digest = hashlib.sha256()
        for name, array in sorted(self._arrays().items()):
            digest.update(name.encode() + array.tobytes())
        return digest.hexdigest()

    def to_bytes(self) -> bytes:
        """A NumPy .npz file, with nothing pickled."""
        np.savez_compressed(file := io.BytesIO(), allow_pickle=False, **self._arrays())
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises ValueError for anything but parameters fitted with this extractor."""
        groups: dict[str, dict[str, NDArray]] = {}
        try:
            for path, array in np.lib.npyio.NpzFile(io.BytesIO(data)).items():
                group, _, name = path.rpartition("/")
                groups.setdefault(group, {})[name] = array
            version = int(groups.pop("")["extractor"])
            parameters = cls(
                ShapeModel.from_arrays(groups.pop("shape")),
                CreaseModel.from_arrays(groups.pop("creases")),
                Fusion.from_arrays(groups.pop("fusion")),
                {name: Calibration.from_arrays(arrays) for name, arrays in groups.items()},
            )
        except (zipfile.BadZipFile, zlib.error, KeyError, ValueError) as error:
            raise ValueError("This is not a file of parameters from `handweb fit`.") from error
        if version != EXTRACTOR_VERSION:
            raise ValueError("These parameters are for another extractor version: fit them again.")
        return parameters

    def _arrays(self) -> dict[str, NDArray]:
        groups = {
            "shape": self.shape.to_arrays(),
            "creases": self.creases.to_arrays(),
            "fusion": self.fusion.to_arrays(),
        } | {name: calibration.to_arrays() for name, calibration in self.calibrations.items()}
        return {"extractor": np.array(EXTRACTOR_VERSION)} | {
            f"{group}/{name}": np.asarray(array)
            for group, arrays in groups.items()
            for name, array in arrays.items()
        }

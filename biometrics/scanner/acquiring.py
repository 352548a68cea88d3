"""Find scanners, and take a scan."""

import ctypes.util
import sys
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from biometrics.reading.limits import MAX_DPI, MIN_DPI
from biometrics.scanner.driver import converse, device_lock
from biometrics.scanner.faults import Fault, ScannerFault
from biometrics.scanner.frames import Frame, assemble

DEFAULT_DPI = 150


@dataclass(frozen=True)
class Device:
    name: str
    """SANE's address, such as "genesys:libusb:001:004"."""
    model: str
    has_twin: bool
    """Whether the computer sees another of this model, so that only the address tells which."""


@dataclass(frozen=True)
class Scanner:
    device: str
    model: str = ""
    """When given, the only scanner of this model is used if there is none at `device`."""
    dpi: int = DEFAULT_DPI
    options: Mapping[str, str] = field(default_factory=dict)
    """The driver's own, by the names that `scanimage -A` lists. They are set last, in order."""
    config: Path | None = None
    """A folder of SANE configuration to use in place of the system's."""


@dataclass(frozen=True)
class Acquired:
    pixels: NDArray[np.uint8]
    dpi: float
    """What the driver says that it used, which may not be what was asked."""

    def png(self) -> bytes:
        colour = self.pixels.ndim == 3
        pixels = cv2.cvtColor(self.pixels, cv2.COLOR_RGB2BGR) if colour else self.pixels
        return cv2.imencode(".png", pixels)[1].tobytes()


@cache
def has_libsane() -> bool:
    return sys.platform != "win32" and ctypes.util.find_library("sane") is not None


def list_devices(config: Path | None = None) -> list[Device]:
    """At least one, or raises ScannerFault."""
    _check_platform()
    [event] = converse({}, config, tick=lambda: None)
    models = [device["model"] for device in event["devices"]]
    if not models:
        raise ScannerFault(Fault.NO_SCANNER)
    return [
        Device(device["name"], device["model"], models.count(device["model"]) > 1)
        for device in event["devices"]
    ]


def acquire(scanner: Scanner, progress: Callable[[float], object] = lambda share: None) -> Acquired:
    """Scan the whole bed, in colour if possible, or raise ScannerFault.

    `progress` gets the share that is done, once before the scanner is touched and then several
    times a second. To cancel the scan, raise from it.
    """
    _check_platform()
    request = {
        "device": scanner.device,
        "model": scanner.model,
        "dpi": scanner.dpi,
        "options": dict(scanner.options),
    }
    frames: list[Frame] = []

    def tick() -> None:
        progress(sum(frame.share_read for frame in frames))

    with device_lock(scanner.device, scanner.config) as lock:
        tick()
        with closing(converse(request, scanner.config, tick, lock)) as events:
            dpi = next(events)["dpi"]
            if not MIN_DPI <= dpi <= MAX_DPI:
                raise ScannerFault(Fault.UNSUPPORTED, f"Its driver chose {dpi:g} dpi.")
            for event in events:
                if event["event"] == "frame":
                    sizes = ("format", "pixels_per_line", "lines", "bytes_per_line", "depth")
                    frames.append(Frame(*(event[name] for name in sizes)))
                else:
                    frames[-1].add(event["payload"])
    return Acquired(assemble(frames), dpi)


def _check_platform() -> None:
    if sys.platform == "win32":
        raise ScannerFault(Fault.NO_LIBSANE, "It needs Linux or macOS.")

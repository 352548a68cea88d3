"""Flatbed scanners, through pyinsane2 and SANE in a child process."""

from biometrics.scanner.acquiring import (
    DEFAULT_DPI,
    Acquired,
    Device,
    Scanner,
    acquire,
    has_libsane,
    list_devices,
)
from biometrics.scanner.faults import Fault, ScannerFault
from biometrics.scanner.glass import GlassCheck, check_glass
from biometrics.scanner.virtual import file_scanner

__all__ = [
    "DEFAULT_DPI",
    "Acquired",
    "Device",
    "Fault",
    "GlassCheck",
    "Scanner",
    "ScannerFault",
    "acquire",
    "check_glass",
    "file_scanner",
    "has_libsane",
    "list_devices",
]

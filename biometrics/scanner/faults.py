"""Why a scanner gave no picture, and what to do about it."""

from enum import StrEnum


class Fault(StrEnum):
    NO_LIBSANE = "no_libsane"
    NO_SCANNER = "no_scanner"
    SWITCHED_OFF = "switched_off"
    BUSY = "scanner_busy"
    NO_PERMISSION = "no_permission"
    JAMMED = "jammed"
    LOCKED = "carriage_locked"
    COVER_OPEN = "cover_open"
    NO_FLATBED = "no_flatbed"
    WARMING_UP = "warming_up"
    CONNECTION_LOST = "connection_lost"
    SHORT_IMAGE = "short_image"
    STOPPED = "scan_stopped"
    UNSUPPORTED = "unsupported_setting"
    OUT_OF_MEMORY = "driver_out_of_memory"
    HUNG = "driver_hung"
    CRASHED = "driver_crashed"
    TOO_SLOW = "scan_too_slow"
    OFFLINE = "station_offline"


ADVICE = {
    Fault.NO_LIBSANE: "SANE, the scanner library, is not installed on the scanner's computer. "
    "Install it (libsane1 on Debian and Ubuntu), or upload an image.",
    Fault.NO_SCANNER: "No scanner was found. Plug one in, switch it on, and look again.",
    Fault.SWITCHED_OFF: "The scanner is switched off or unplugged. Switch it on, check its "
    "cable, and scan again.",
    Fault.BUSY: "The scanner is busy. Let the other scan finish, or close the program that is "
    "using it, and scan again.",
    Fault.NO_PERMISSION: "handweb has no permission to use the scanner. Add the account that runs "
    "it to the group “scanner”, and restart handweb.",
    Fault.JAMMED: "The scanner is jammed. Press more lightly on the glass, clear anything in the "
    "feeder, and scan again.",
    Fault.LOCKED: "The scanner is locked for transport. Slide the lock under it open, and scan "
    "again.",
    Fault.COVER_OPEN: "The scanner says that a cover is open. Close its feeder and ink covers. If "
    "it means the lid, hold the lid's switch down, and scan again.",
    Fault.NO_FLATBED: "The scanner is waiting for paper in its feeder. A hand needs a scanner "
    "with a flat glass bed.",
    Fault.WARMING_UP: "The scanner's lamp is warming up. Wait half a minute, and scan again.",
    Fault.CONNECTION_LOST: "The connection to the scanner was lost. Check its cable and power, "
    "and scan again.",
    Fault.SHORT_IMAGE: "The scanner stopped before the end of the glass. Scan again, and if it "
    "happens twice try another USB port.",
    Fault.STOPPED: "The scan was stopped at the scanner. Scan again.",
    Fault.UNSUPPORTED: "The scanner can't scan with these settings. Ask an administrator to check "
    "the station's resolution and driver options.",
    Fault.OUT_OF_MEMORY: "The scanner's driver ran out of memory. Ask an administrator to lower "
    "the station's resolution.",
    Fault.HUNG: "The scanner stopped answering. Scan again, and if it happens twice switch the "
    "scanner off and on.",
    Fault.CRASHED: "The scanner's driver crashed. Scan again, and if it happens twice switch the "
    "scanner off and on.",
    Fault.TOO_SLOW: "The scan took too long for a hand to keep still. Ask an administrator to "
    "lower the station's resolution.",
    Fault.OFFLINE: "The station is offline. Check that its computer is on and that handweb is "
    "running there, or choose another station.",
}

# By the numbers of SANE_Status.
SANE_STATUSES = {
    1: Fault.UNSUPPORTED,
    2: Fault.STOPPED,
    3: Fault.BUSY,
    4: Fault.UNSUPPORTED,
    5: Fault.SHORT_IMAGE,
    6: Fault.JAMMED,
    7: Fault.NO_FLATBED,
    8: Fault.COVER_OPEN,
    9: Fault.CONNECTION_LOST,
    10: Fault.OUT_OF_MEMORY,
    11: Fault.NO_PERMISSION,
    12: Fault.WARMING_UP,
    13: Fault.LOCKED,
}


class ScannerFault(Exception):
    def __init__(self, fault: Fault, detail: str = "") -> None:
        super().__init__(fault, detail)
        self.fault = fault
        self.detail = detail
        self.advice = f"{ADVICE[fault]} {detail}".strip()

    def __str__(self) -> str:
        return self.advice

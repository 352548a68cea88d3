"""The only code that loads a scanner's driver, which may hang, crash or print.

It runs as a script with a request in JSON for its argument, and imports nothing of its package so
that it starts quickly. It answers on standard output with lines of JSON, each followed by as many
bytes as its "bytes" says. It gives up when its standard input closes, which is how a scan is
cancelled, and what happens when its parent dies.
"""

import json
import os
import sys
import threading
import time
from contextlib import suppress
from typing import Any

# pyinsane2's other mode, a daemon, fails on pictures above about 100 KB.
os.environ["PYINSANE_SINGLE_THREAD"] = "1"

import pyinsane2
from pyinsane2.sane import abstract, rawapi
from pyinsane2.sane.rawapi import SaneException, SaneStatus, SaneValueType

FIXED_POINT_ONE = 1 << 16
READ_BYTES = 1 << 18
SECONDS_TO_CANCEL = 2


class Failed(Exception):
    """With the name of a Fault, and a sentence of detail."""


def send(event: str, payload: bytes = b"", **facts: object) -> None:
    answers.write(json.dumps({"event": event, "bytes": len(payload), **facts}).encode() + b"\n")
    answers.write(payload)
    answers.flush()


def devices(local_only: bool = False) -> list[dict[str, str]]:
    return [
        {"name": device.name, "model": f"{device.vendor} {device.model}"}
        for device in pyinsane2.get_devices(local_only)
    ]


def open_device(name: str, model: str) -> str:
    """A USB scanner gets a new address each time that it is switched on. Returns today's."""
    if opens(name):
        return name
    backend = name.partition(":")[0]
    moved = [
        device["name"]
        for device in (devices(local_only=True) if model else [])
        if device["model"] == model and device["name"].startswith(f"{backend}:")
    ]
    if len(moved) == 1 and opens(moved[0]):
        return moved[0]
    raise Failed("SWITCHED_OFF", "")


def opens(name: str) -> bool:
    try:
        return pyinsane2.Scanner(name).options is not None
    except SaneException as error:
        if int(error.status) in (SaneStatus.INVAL, SaneStatus.IO_ERROR):
            return False
        raise


def option(device: str, name: str) -> Any:
    """Asked afresh, since setting one option changes others and pyinsane2 keeps the old ones."""
    found = pyinsane2.Scanner(device).options.get(name)
    return found if found and found.capabilities.is_active() else None


def unit(found: Any) -> int:
    return FIXED_POINT_ONE if found.val_type == SaneValueType.FIXED else 1


def put(found: Any, value: str | float) -> None:
    if found.val_type == SaneValueType.STRING:
        # Drivers may copy the option's whole size, however short the text.
        found.value = str(value).encode()[: found.size - 1].ljust(found.size, b"\0")
    else:
        found.value = round(float({"yes": 1, "no": 0}.get(str(value), value)) * unit(found))


def prefer_text(device: str, name: str, *words: str) -> None:
    """Drivers word their choices as they like: "Color", "24bit Color", "Color - 16 Million"."""
    if (found := option(device, name)) and found.capabilities.is_settable():
        choices = sorted(found.constraint or [], key=len)
        fitting = [
            choice
            for word in words
            for choice in choices
            if word in choice.lower() and "lineart" not in choice.lower()
        ]
        if fitting and found.value != fitting[0]:
            put(found, fitting[0])


def prefer_number(device: str, name: str, wanted: float) -> None:
    """The least that the driver offers at or above `wanted`, or else its most."""
    if (found := option(device, name)) and found.capabilities.is_settable():
        raw = wanted * unit(found)
        if isinstance(found.constraint, list):
            raw = min((n for n in found.constraint if n >= raw), default=max(found.constraint))
        elif found.constraint:
            raw = min(max(raw, found.constraint[0]), found.constraint[1])
        if found.value != raw:
            found.value = round(raw)


def configure(device: str, dpi: int, options: dict[str, str]) -> float:
    """Returns the resolution that the driver will really use."""
    prefer_text(device, "source", "flatbed", "document table", "platen", "normal")
    prefer_text(device, "mode", "24bit colo", "colo", "true gray", "gray", "grey")
    prefer_number(device, "depth", 8)
    resolutions = ("resolution", "x-resolution", "y-resolution")
    for name in resolutions:
        prefer_number(device, name, dpi)
    for name, edge in {"tl-x": 0, "tl-y": 0, "br-x": 30_000, "br-y": 30_000}.items():
        prefer_number(device, name, edge)
    for name, value in options.items():
        if not (found := option(device, name)):
            raise Failed("UNSUPPORTED", f"Its driver has no option “{name}”.")
        try:
            put(found, value)
        except (ValueError, OverflowError, SaneException) as error:
            if isinstance(error, SaneException) and int(error.status) != SaneStatus.INVAL:
                raise
            raise Failed("UNSUPPORTED", f"Its driver refuses {name}={value}.") from error
    used = {found.value / unit(found) for name in resolutions if (found := option(device, name))}
    if len(used) != 1:
        raise Failed("UNSUPPORTED", "Its driver doesn't report one resolution for both directions.")
    return used.pop()


def read_frames() -> None:
    """pyinsane2's own reader garbles 16-bit, padded lines and three-pass colour: pass them raw."""
    handle = abstract.sane_dev_handle[1]
    while True:
        rawapi.sane_start(handle)
        frame = rawapi.sane_get_parameters(handle)
        send("frame", **{name: getattr(frame, name) for name, _ in frame._fields_})
        with suppress(EOFError):
            while True:
                if data := rawapi.sane_read(handle, READ_BYTES):
                    send("data", data)
        if frame.last_frame:
            return


def serve(request: dict[str, Any]) -> None:
    # Without the library, pyinsane2 hangs.
    if not rawapi.is_sane_available():
        raise Failed("NO_LIBSANE", "")
    pyinsane2.init()
    if "device" not in request:
        send("devices", devices=devices())
        return
    device = open_device(request["device"], request["model"])
    send("configured", dpi=configure(device, request["dpi"], request["options"]))
    read_frames()


def leave_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    if handle := abstract.sane_dev_handle[1]:
        # SANE allows this call during a read. It stops the carriage and sends it home.
        threading.Thread(target=rawapi.sane_cancel, args=[handle], daemon=True).start()
    time.sleep(SECONDS_TO_CANCEL)
    os._exit(1)


if __name__ == "__main__":
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    threading.Thread(target=leave_with_parent, daemon=True).start()
    try:
        serve(json.loads(sys.argv[1]))
        send("done")
    except Failed as failure:
        send("fault", fault=failure.args[0], detail=failure.args[1])
    except SaneException as error:
        send("status", status=int(error.status))
    except StopIteration:  # How pyinsane2 reports an empty feeder.
        send("status", status=SaneStatus.NO_DOCS)
    finally:
        if opened := abstract.sane_dev_handle[1]:
            rawapi.sane_cancel(opened)
            rawapi.sane_close(opened)

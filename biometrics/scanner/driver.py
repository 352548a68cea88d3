"""Run `sane_child` and listen to it, so that no driver can hang or crash its caller."""

import hashlib
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from biometrics.scanner.faults import SANE_STATUSES, Fault, ScannerFault

Event = dict[str, Any]

CHILD = Path(__file__).with_name("sane_child.py")
TICK_SECONDS = 0.2
SECONDS_TO_LEAVE = 3
"""For the child to park the carriage and close the device, before it is killed."""
SECONDS_FOR_LOCK = SECONDS_TO_LEAVE + 1
# How long a driver may be silent after each event. Before its first pixels, a lamp may warm up.
SILENCE = {"start": 20.0, "configured": 30.0, "frame": 30.0, "data": 8.0, "devices": 8.0}
MAX_SECONDS = 120.0


def converse(
    request: dict[str, Any],
    config: Path | None,
    tick: Callable[[], object],
    lock: int | None = None,
) -> Generator[Event, None, None]:
    """The child's events up to its last. `tick` is called several times a second, and may raise."""
    child = subprocess.Popen(
        [sys.executable, "-P", CHILD, json.dumps(request)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | ({"SANE_CONFIG_DIR": str(config)} if config else {}),
        pass_fds=[] if lock is None else [lock],
        start_new_session=True,  # Some drivers fork, and the whole group must end.
    )
    events: queue.SimpleQueue[Event] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[child.stdout, events], daemon=True).start()
    try:
        yield from _timed(events, tick)
    finally:
        assert child.stdin
        child.stdin.close()
        threading.Thread(target=_see_off, args=[child], daemon=True).start()


@contextmanager
def device_lock(device: str, config: Path | None) -> Iterator[int]:
    """A descriptor for the child to inherit, so that the lock lasts exactly as long as it does."""
    import fcntl  # Not on Windows, where the rest of this package can still be imported.

    which = f"{os.getuid()} {config or os.environ.get('SANE_CONFIG_DIR')} {device}"
    name = f"handweb-scanner-{hashlib.sha256(which.encode()).hexdigest()[:16]}.lock"
    path = Path(config or tempfile.gettempdir(), name)
    descriptor = os.open(path, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    deadline = time.monotonic() + SECONDS_FOR_LOCK
    try:
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() > deadline:
                raise ScannerFault(Fault.BUSY)
            time.sleep(0.02)
        yield descriptor
    finally:
        os.close(descriptor)


def _timed(events: queue.SimpleQueue[Event], tick: Callable[[], object]) -> Iterator[Event]:
    started = heard = ticked = time.monotonic()
    patience = SILENCE["start"]
    while True:
        try:
            event = events.get(timeout=TICK_SECONDS)
        except queue.Empty:
            if time.monotonic() - heard > patience:
                raise ScannerFault(Fault.HUNG) from None
        else:
            match event["event"]:
                case "done":
                    return
                case "fault":
                    raise ScannerFault(Fault[event["fault"]], event["detail"])
                case "status":
                    raise ScannerFault(SANE_STATUSES.get(event["status"], Fault.CONNECTION_LOST))
                case "gone":
                    raise ScannerFault(Fault.CRASHED)
            heard, patience = time.monotonic(), SILENCE[event["event"]]
            yield event
        if time.monotonic() - started > MAX_SECONDS:
            raise ScannerFault(Fault.TOO_SLOW)
        if time.monotonic() - ticked >= TICK_SECONDS:
            tick()
            ticked = time.monotonic()


def _listen(answers: IO[bytes], events: queue.SimpleQueue[Event]) -> None:
    with answers, suppress(ValueError):  # A child that is killed may leave half a line.
        for line in answers:
            event = json.loads(line)
            events.put(event | {"payload": answers.read(event["bytes"])})
    events.put({"event": "gone"})


def _see_off(child: subprocess.Popen[bytes]) -> None:
    with suppress(subprocess.TimeoutExpired):
        child.wait(SECONDS_TO_LEAVE)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()

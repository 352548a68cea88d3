"""Keeping the site's processes running, and stopping them in good order."""

import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import Self

RESTART_SECONDS = 2
# Finish the job in hand; then drop it, for the sweep to send again; then whatever it takes.
STOPPING = ((signal.SIGTERM, 8), (signal.SIGQUIT, 3), (signal.SIGKILL, 3))


def command(arguments: list[str]) -> list[str]:
    # -P keeps a folder named handweb in the current directory from standing in for the package.
    return [sys.executable, "-P", "-m", "handweb", *arguments]


class Supervisor:
    def __init__(self, commands: list[list[str]]) -> None:
        self._commands = commands
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._started_at: dict[int, float] = {}

    def __enter__(self) -> Self:
        return self

    def restart_stopped(self) -> None:
        for number, arguments in enumerate(self._commands):
            if process := self._processes.get(number):
                too_soon = time.monotonic() - self._started_at[number] < RESTART_SECONDS
                if process.poll() is None or too_soon:
                    continue
                print(f"handweb {' '.join(arguments)} stopped; starting it again.", file=sys.stderr)
            self._start(number)

    def _start(self, number: int) -> None:
        # A terminal signals its whole group, and gunicorn can deadlock when it is told twice.
        # Children inherit this mask, so they stop only when the supervisor says.
        usual = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT, signal.SIGHUP})
        try:
            # Logs go to standard error. Only Celery's remarks on stopping go to standard output.
            self._processes[number] = subprocess.Popen(
                command(self._commands[number]), stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL
            )
            self._started_at[number] = time.monotonic()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, usual)

    def __exit__(self, *_: object) -> None:
        for interruption in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(interruption, signal.SIG_IGN)
        with suppress(OSError):  # The terminal may be gone.
            print("\nStopping, which takes a few seconds.", flush=True)
        for how, seconds in STOPPING:
            deadline = time.monotonic() + seconds
            for process in self._processes.values():
                process.send_signal(how)
            for process in self._processes.values():
                with suppress(subprocess.TimeoutExpired):
                    process.wait(max(deadline - time.monotonic(), 0))

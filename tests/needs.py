"""What some tests need of the machine. Mark them `@pytest.mark.needs("hands", "chromium")`."""

import ctypes.util
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
HANDS = Path(os.environ.get("HANDWEB_TEST_HANDS", ROOT.parent / "shared" / "hands"))
CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
# Debian keeps the server's programs off the PATH.
INITDB = shutil.which("initdb") or max(
    Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
)

NEEDS = {
    "hands": (HANDS.is_dir, "no real hands: set HANDWEB_TEST_HANDS to their folder"),
    "chromium": (lambda: CHROMIUM, "Chromium is not on the PATH"),
    "libsane": (lambda: ctypes.util.find_library("sane"), "libsane is not installed"),
    "redis": (lambda: shutil.which("redis-server"), "redis-server is not on the PATH"),
    "compose": (lambda: shutil.which("docker-compose"), "docker-compose is not on the PATH"),
    "postgresql": (lambda: INITDB, "PostgreSQL's initdb was not found"),
}


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    for marker in item.iter_markers("needs"):
        for name in marker.args:
            is_present, reason = NEEDS[name]
            if not is_present():
                pytest.skip(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"Nothing may be skipped in CI: {report.longrepr}"
    return report

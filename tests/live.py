"""A real `handweb serve`, with its workers, in a folder of its own."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest
import requests

from tests.site import DPI, hand_image


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still waiting after {seconds} s."
        time.sleep(0.1)
    return result


class Api(requests.Session):
    """Takes addresses relative to /api/v1/."""

    def __init__(self, site, key):
        super().__init__()
        self.base, self.key, self.verify = f"{site.url}/api/v1/", key, site.certificate or True
        self.trust_env = False
        self.headers["Authorization"] = f"Bearer {key}"

    def request(self, method, url, **options):
        url = url if url.startswith("http") else self.base + url
        return super().request(method, url, **{"timeout": 120} | options)

    def register(self, code, **fields):
        self.post("subjects/", json={"code": code, **fields}).raise_for_status()
        self.post(f"subjects/{code}/consent/", json={"signed_by": code}).raise_for_status()

    def enrol(self, code, identity, **fields):
        """Register a subject, and enrol a synthetic hand for them."""
        self.register(code, **fields)
        images = [("images", (f"{n}.jpg", hand_image(identity, n))) for n in range(3)]
        answer = self.post(f"subjects/{code}/enrol/", files=images, data={"dpi": DPI})
        answer.raise_for_status()
        wait_until(lambda: self.get(answer.headers["Location"]).json()["state"] == "enrolled")


class LiveSite:
    def __init__(self, folder, command="serve", arguments=(), certificate=None, **environment):
        self.folder, self.port, self.certificate = folder, free_port(), certificate
        self.data, self.keys, self.log = folder / "data", folder / "keys", folder / "site.log"
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        self.arguments = [command, "--port", str(self.port), *map(str, arguments)]
        # SANE's default configuration looks for scanners on the network.
        self.sane = folder / "sane"
        self.sane.mkdir(parents=True, exist_ok=True)
        (self.sane / "dll.conf").write_text("pnm\n")
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "handweb.settings",
            "HANDWEB_DATA": str(self.data),
            "HANDWEB_KEYS": str(self.keys),
            "XDG_CONFIG_HOME": str(folder / "config"),
            "SANE_CONFIG_DIR": str(self.sane),
            **environment,
        }
        self.serving = self.environment
        if command == "demo":
            # It picks a folder of its own, which other commands must be pointed to.
            self.data = folder / "data-demo"
            self.environment = self.serving | {"HANDWEB_DATA": str(self.data), "HANDWEB_DEMO": "1"}
            del self.environment["HANDWEB_KEYS"]

    def __enter__(self):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "handweb", *self.arguments],
                env=self.serving,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        try:
            wait_until(self.is_ready, 300)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def is_ready(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(requests.ConnectionError):
            return Api(self, "").get(f"{self.url}/healthz").ok

    def process_groups(self):
        return [self.process.pid]

    def pids(self, words=""):
        """This site's own processes whose command holds the words."""
        table = subprocess.check_output(["ps", "-Aww", "-o", "pid=,pgid=,args="], text=True)
        rows = (line.split(maxsplit=2) for line in table.splitlines())
        groups = self.process_groups()
        return [int(pid) for pid, group, args in rows if int(group) in groups and words in args]

    def run(self, *arguments, check=True, **options):
        """Run another `handweb` command on this site."""
        result = subprocess.run(
            [sys.executable, "-m", "handweb", *map(str, arguments)],
            env=self.environment,
            capture_output=True,
            text=True,
            **options,
        )
        assert result.returncode == 0 or not check, result.stderr
        return result

    def shell(self, code):
        """Run Python with the site's models, and return what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def api(self, role="admin"):
        return Api(self, self.run("apikey", "tests", "--role", role).stdout.strip())

    @property
    def setup_link(self):
        return re.findall(r"administrator at (\S+)", self.log.read_text())[-1]


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site")) as site:
        yield site

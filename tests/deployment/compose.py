"""docker-compose.yml's own commands, run on this machine with its PostgreSQL and Redis."""

import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import yaml

from tests.live import LiveSite, free_port, wait_until
from tests.needs import INITDB, ROOT

SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
# PostgreSQL refuses to run as root.
POSTGRES_USER = "nobody" if os.geteuid() == 0 else None


class ComposeSite(LiveSite):
    """Only host names, ports and the volumes' paths are changed. Stopped services start again."""

    def __init__(self, folder, **environment):
        super().__init__(folder, **environment)
        self.postgres_port, self.redis_port = free_port(), free_port()
        self.places = {
            "@postgres:": "@127.0.0.1:",
            "//redis:": "//127.0.0.1:",
            "0.0.0.0": "127.0.0.1",
            "5432": str(self.postgres_port),
            "6379": str(self.redis_port),
            "8000": str(self.port),
            "/passwords": str(folder / "passwords"),
            "$$": "$",
        }
        for name, value in SERVICES["web"]["environment"].items():
            self.environment[name] = self.local(re.sub(r"\$\{\w+:-(.*)\}", r"\1", value))
        folders = [Path(sys.executable).parent, Path(INITDB).resolve().parent, os.environ["PATH"]]
        self.environment["PATH"] = os.pathsep.join(map(str, folders))
        self.running, self.stopping = {}, threading.Event()
        self.keeper = threading.Thread(target=self.keep_running, daemon=True)

    def local(self, text):
        places = "|".join(map(re.escape, self.places))
        return re.sub(places, lambda place: self.places[place[0]], text)

    def command(self, service):
        return [self.local(word) for word in SERVICES[service]["command"]]

    def start(self, service, replica=0):
        command, user = self.command(service), None
        if service == "redis":
            command += ["--bind", "127.0.0.1"]
        if service == "postgres":
            command += ["-D", self.cluster, "-k", self.cluster, "-p", str(self.postgres_port)]
            command, user = [*command, "-h", "127.0.0.1"], POSTGRES_USER
        with self.log.open("a") as log:
            self.running[service, replica] = subprocess.Popen(
                command,
                env=self.environment,
                cwd=self.cluster,
                user=user,
                stdout=subprocess.DEVNULL if service == "redis" else log,
                stderr=log,
                start_new_session=True,
            )

    def is_healthy(self, service):
        kind, *words = map(self.local, SERVICES[service]["healthcheck"]["test"])
        command = words if kind == "CMD" else ["sh", "-c", *words]
        environment = self.environment | {"no_proxy": "*"}
        return subprocess.run(command, env=environment, capture_output=True).returncode == 0

    def start_servers(self):
        """What the two official images do before they run their commands."""
        subprocess.run(self.command("passwords"), env=self.environment, check=True)
        self.cluster = tempfile.mkdtemp(prefix="handweb-postgres-")
        if POSTGRES_USER:
            shutil.chown(self.cluster, POSTGRES_USER)
        password = (self.folder / "passwords" / "postgres").read_text()
        script = f"""
            umask 077; printf %s "$PGPASSWORD" > password
            "{INITDB}" -D cluster -U handweb -A scram-sha-256 --pwfile=password -E UTF8 -N
        """
        environment = self.environment | {"PGPASSWORD": password}
        options = {"env": environment, "check": True, "capture_output": True}
        subprocess.run(["sh", "-ec", script], cwd=self.cluster, user=POSTGRES_USER, **options)
        self.cluster += "/cluster"
        for service in ("postgres", "redis"):
            self.start(service)
            wait_until(lambda service=service: self.is_healthy(service))
        server = ["-h", "127.0.0.1", "-p", str(self.postgres_port), "-U", "handweb"]
        subprocess.run(["createdb", *server, "handweb"], **options)

    def start_site(self):
        self.start("prepare")
        assert self.running.pop(("prepare", 0)).wait() == 0, self.log.read_text()
        for service, description in SERVICES.items():
            if "prepare" in description.get("depends_on", {}):
                for replica in range(description.get("deploy", {}).get("replicas", 1)):
                    self.start(service, replica)
        self.process = self.running["postgres", 0]
        self.keeper.start()
        wait_until(self.is_ready, 300)

    def __enter__(self):
        try:
            self.start_servers()
            self.before_start()
            self.start_site()
        except BaseException:
            self.__exit__()
            raise
        return self

    def before_start(self):
        """A test may replace this, to work on the empty database."""

    def keep_running(self):
        while not self.stopping.wait(0.5):
            for (service, replica), process in list(self.running.items()):
                if process.poll() is not None:
                    self.start(service, replica)

    def process_groups(self):
        return [process.pid for process in self.running.values()]

    def __exit__(self, *_):
        self.stopping.set()
        if self.keeper.is_alive():
            self.keeper.join()
        for (service, _), process in reversed(self.running.items()):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGQUIT if service == "postgres" else signal.SIGKILL)
            process.wait()
        shutil.rmtree(Path(self.cluster.removesuffix("/cluster")), ignore_errors=True)

"""An installed handweb works outside the checkout. These tests fetch packages."""

import subprocess
import sys

import pytest

from tests.deployment.calls import verify
from tests.live import LiveSite
from tests.needs import ROOT

pytestmark = pytest.mark.slow


def uv(*arguments):
    subprocess.run([sys.executable, "-m", "uv", "-q", *map(str, arguments)], check=True)


def wheel(folder):
    uv("build", "--wheel", "--python", sys.executable, "--out-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def git_url(folder):
    return f"handweb @ git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_the_main_job_runs_from_an_install(source, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    uv("venv", "--python", sys.executable, "venv")
    pinned = ["--constraint", ROOT / "requirements.txt", "--compile-bytecode"]
    uv("pip", "install", "--python", "venv", *pinned, source(tmp_path))
    monkeypatch.setattr(sys, "executable", str(tmp_path / "venv" / "bin" / "python"))
    with LiveSite(tmp_path) as site:
        assert site.shell("import frontend; print(frontend.__file__)").startswith(str(tmp_path))
        api = site.api()
        api.enrol("A", 1)
        assert [verify(api, "A", identity) for identity in (1, 2)] == ["match", "no_match"]
        for address in (site.setup_link, f"{site.url}/static/css/base.css"):
            assert api.get(address).ok

import subprocess

import pytest

from tests.deployment.calls import verify
from tests.deployment.compose import SERVICES, ComposeSite
from tests.needs import ROOT


@pytest.mark.needs("compose")
def test_compose_accepts_the_file():
    result = subprocess.run(["docker-compose", "config"], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("published:") == 1


def test_no_service_runs_as_root_and_only_the_web_is_published():
    assert {service["user"] for service in SERVICES.values()} == {"999:999"}
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["web"]


@pytest.mark.slow
@pytest.mark.needs("postgresql", "redis")
def test_its_commands_run_the_main_job_and_pass_their_health_checks(tmp_path):
    with ComposeSite(tmp_path) as site:
        api = site.api()
        api.enrol("A", 1)
        assert [verify(api, "A", identity) for identity in (1, 2)] == ["match", "no_match"]
        lasting = [name for name, service in SERVICES.items() if "healthcheck" in service]
        assert [name for name in lasting if not site.is_healthy(name)] == []
        assert site.setup_link.startswith(site.url)
        assert not list(site.data.glob("*.sqlite3"))

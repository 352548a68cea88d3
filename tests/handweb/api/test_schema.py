"""The OpenAPI schema is whole, and the site answers as it says to whatever is sent."""

import io
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

from tests.live import LiveSite

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
]


def test_the_schema_is_valid_and_nothing_in_it_is_guessed(site):
    # Either flag makes the command raise.
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(schema := io.StringIO()))
    assert "/api/v1/verify/" in schema.getvalue()


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_schemathesis_finds_no_server_error_and_no_surprise(tmp_path):
    with LiveSite(tmp_path, "demo") as demo:
        key = demo.run(
            "apikey", "fuzz", "--role=admin", "--calls-per-minute=1000000"
        ).stdout.strip()
        result = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                "run",
                f"{demo.url}/api/v1/schema/",
                f"--header=Authorization: Bearer {key}",
                f"--checks={','.join(CHECKS)}",
                "--phases=coverage,fuzzing",
                "--max-examples=10",
                "--seed=1",
                "--request-timeout=120",
                "--suppress-health-check=all",
                "--generation-database=none",
                # It would revoke its own key, and test nothing from then on.
                "--exclude-path=/api/v1/keys/{id}/revoke/",
            ],
            cwd=tmp_path,
            env=demo.environment | {"no_proxy": "*"},
            capture_output=True,
            text=True,
        )
    assert result.returncode == 0, result.stdout + demo.log.read_text()

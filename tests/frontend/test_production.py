import os
import subprocess
import sys

import pytest
from django.db import connection


def test_the_deployment_check_is_clean_behind_https(tmp_path):
    production = {
        "DJANGO_SETTINGS_MODULE": "handweb.settings",
        "HANDWEB_URL": "https://hands.example.org",
        "HANDWEB_DATA": str(tmp_path / "data"),
        "HANDWEB_KEYS": str(tmp_path / "keys"),
    }
    check = subprocess.run(
        [sys.executable, "-m", "handweb", "check", "--deploy", "--fail-level", "WARNING"],
        env=os.environ | production,
        capture_output=True,
        text=True,
    )
    assert check.returncode == 0, check.stderr
    assert "no issues" in check.stdout


@pytest.mark.parametrize(
    ("path", "kind"), [("/api/v1/groups/", "application/json"), ("/subjects/groups/", "text/html")]
)
def test_a_crash_is_answered_in_the_callers_own_form(admin, api, path, kind):
    caller = api() if path.startswith("/api/") else admin
    caller.raise_request_exception = False

    def crash(execute, sql, *rest):
        assert "subjects_group" not in sql
        return execute(sql, *rest)

    with connection.execute_wrapper(crash):
        answer = caller.get(path)
    assert (answer.status_code, answer["Content-Type"].split(";")[0]) == (500, kind)

import os
import subprocess
import sys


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

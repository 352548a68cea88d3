"""The examples in docs/library.md and docs/matching.md."""

import doctest
import re
import shutil
import subprocess
import sys
from importlib import import_module

import pytest

import biometrics
from tests.biometrics.matching.hands import drawn
from tests.needs import ROOT

LIBRARY, MATCHING = (ROOT / "docs" / name for name in ("library.md", "matching.md"))


def write_scans(folder, people):
    for person in range(people):
        (folder / str(person)).mkdir(parents=True)
        for visit in range(2):
            (folder / str(person) / f"{visit}.jpg").write_bytes(drawn(person, visit).jpeg())


def test_the_library_does_what_its_examples_show():
    failed, attempted = doctest.testfile(str(LIBRARY), module_relative=False, encoding="utf-8")
    assert (failed, attempted > 10) == (0, True)
    assert [name for name in biometrics.__all__ if f"`{name}" not in LIBRARY.read_text()] == []


@pytest.mark.parametrize("command", re.findall(r"^handweb (.*)", LIBRARY.read_text(), re.MULTILINE))
def test_the_commands_run_as_written(command, tmp_path, monkeypatch, capsys):
    write_scans(tmp_path / "scans", people=1)
    monkeypatch.chdir(tmp_path)
    name, *arguments = command.split()
    assert import_module(f"handweb.cli.{name}").main(arguments) == 0
    assert "1.jpg" in capsys.readouterr().out


def test_one_file_adds_a_matcher(tmp_path):
    shutil.copytree(ROOT / "biometrics", tmp_path / "biometrics")
    (example,) = re.findall(r"```python\n(.*?)```", MATCHING.read_text(), re.DOTALL)
    (tmp_path / "biometrics/matching/matchers/lengths.py").write_text(example)
    write_scans(tmp_path / "scans", people=12)

    def handweb(command):
        # The working folder, and so the copy, comes first on the path.
        line = [
            sys.executable,
            "-c",
            "from handweb.cli import main; exit(main())",
            *command.split(),
        ]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True)

    compare = "compare scans/0 scans/1 --method lengths --csv"
    assert "don't calibrate lengths" in handweb(compare).stderr
    assert handweb("fit scans --out biometrics/matching/parameters.npz").returncode == 0
    own, *strangers, other_own = (
        float(row.split(",")[2]) for row in handweb(compare).stdout.splitlines()[1:]
    )
    assert min(own, other_own) > max(strangers)

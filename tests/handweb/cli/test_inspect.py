import json
import subprocess
import sys

import numpy as np
import pytest

from handweb.cli import inspect
from tests.biometrics.extraction.pictures import drawn

DPI = 150


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "рука.JPG").write_bytes(drawn(dpi=DPI).jpeg())
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = inspect.main([*map(str, arguments), "--json"])
        return status, [json.loads(line) for line in capsys.readouterr().out.splitlines()]

    return run


def test_a_hand_is_reported_in_the_images_own_pixels(folder, run):
    status, (report,) = run(folder, "--dpi", DPI)
    truth = drawn(dpi=DPI).truth
    assert (status, report["file"], report["problem"]) == (0, str(folder / "рука.JPG"), None)
    assert np.array(report["tips"]) == pytest.approx(truth.tips, abs=4)
    assert np.array(report["valleys"]) == pytest.approx(truth.valleys, abs=4)
    assert report["measurements"]["middle_length"] == pytest.approx(
        truth.finger_lengths[2], rel=0.01
    )
    assert (report["unit"], len(report["measurements"]), len(report["points"])) == ("mm", 10, 48)
    assert set(report["chain_code"]) == set("01234567")


def test_the_files_own_tag_gives_no_millimetres(folder, run):
    assert run(folder)[1][0]["unit"] == "px"


def test_a_refused_image_gets_its_own_line_and_status_1(folder, run):
    (folder / "closed.png").write_bytes(drawn(spread=0).png())
    (folder / "notes.png").write_text("not a picture")
    status, reports = run(folder)
    assert status == 1
    assert [report["problem"] for report in reports] == ["fingers_touching", "not_an_image", None]
    assert "Spread" in reports[0]["message"]
    assert reports[0]["tips"] is None


def test_without_json_it_prints_for_people(folder, capsys):
    (folder / "notes.png").write_text("not a picture")
    inspect.main([str(folder), "--dpi", str(DPI)])
    printed = capsys.readouterr().out
    for expected in "refused (not_an_image)", "right hand", "middle length", "mm²", "chain code":
        assert expected in printed


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["missing.png"],
        ["empty"],
        [".", "--dpi", "0"],
        [".", "--dpi", "nan"],
        [".", "--dpi", "x"],
    ],
)
def test_a_wrong_call_exits_with_2(folder, monkeypatch, arguments):
    monkeypatch.chdir(folder)
    (folder / "empty").mkdir()
    with pytest.raises(SystemExit) as stopped:
        inspect.main(arguments)
    assert stopped.value.code == 2


def test_it_runs_without_django_or_celery(folder):
    command = [sys.executable, "-X", "importtime", "-c", "from handweb.cli import main; main()"]
    done = subprocess.run([*command, "inspect", folder], capture_output=True, text=True, check=True)
    assert "right hand" in done.stdout
    assert "django" not in done.stderr
    assert "celery" not in done.stderr

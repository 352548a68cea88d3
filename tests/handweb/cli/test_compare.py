import csv
import io
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from handweb.cli import compare, fit
from tests.biometrics.matching.hands import DPI, drawn


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, scan in {"0_0": drawn(0), "0_1": drawn(0, 1), "1_0": drawn(1)}.items():
        Path(f"{name}.png").write_bytes(scan.png())
    return tmp_path


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = compare.main([*map(str, arguments), "--csv"])
        return status, list(csv.reader(io.StringIO(capsys.readouterr().out)))

    return run


@pytest.mark.parametrize("method", ["fused", "geometry"])
def test_every_pair_and_every_refusal_gets_a_row(folder, run, method):
    Path("bad.png").write_text("no image")
    status, rows = run(".", "--method", method, "--dpi", DPI)
    assert status == 1
    assert rows[:2] == [
        ["a", "b", "score", "match", "problem"],
        ["bad.png", "", "", "", "not_an_image"],
    ]
    assert [(a, b, match) for a, b, _, match, _ in rows[2:]] == [
        ("0_0.png", "0_1.png", "true"),
        ("0_0.png", "1_0.png", "false"),
        ("0_1.png", "1_0.png", "false"),
    ]


def test_a_files_dpi_tag_changes_no_score(folder, run):
    _, before = run("0_0.png", "0_1.png")
    with Image.open("0_1.png") as image:
        image.copy().save("0_1.png", dpi=(300, 300))
    assert run("0_0.png", "0_1.png") == (0, before)


def test_a_name_stays_a_path_and_never_becomes_a_formula(folder, run):
    Path("0_0.png").rename('=1+1, "ž".png')
    assert run('=1+1, "ž".png', "0_1.png")[1][1][0] == './=1+1, "ž".png'


def test_people_are_told_the_verdict_and_the_advice(folder, capsys):
    Path("bad.png").write_text("no image")
    compare.main(["."])
    lines = capsys.readouterr().out.splitlines()
    assert [line[:8] for line in lines[:3]] == ["match   ", "no match", "no match"]
    assert lines[3].startswith("bad.png: refused (not_an_image). ")
    compare.main(["0_0.png"])
    assert "two usable images" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "arguments", "cause"),
    [
        (compare, ["missing.png"], "does not exist"),
        (compare, [".", "--parameters", "0_0.png"], "not a file of parameters"),
        (compare, [".", "--method", "svm"], "invalid choice"),
        (fit, ["."], "--out"),
        (fit, [".@5", "--validate"], "give a resolution"),
        (fit, [".", "--out", "fit.npz"], "at least 12 people"),
        (fit, ["0_0.png", "--out", "fit.npz"], "0_0.png"),
    ],
)
def test_a_wrong_call_exits_with_2_and_names_the_cause(folder, capsys, command, arguments, cause):
    with pytest.raises(SystemExit, match="2"):
        command.main(arguments)
    assert cause in capsys.readouterr().err
    assert not Path("fit.npz").exists()


def test_compare_starts_without_the_heavy_packages(folder):
    code = "import sys; from handweb.cli.compare import main; main(['.']); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert "no match" in done.stdout
    assert not {"django", "celery", "scipy", "sklearn", "skimage"} & set(done.stdout.split())


@pytest.mark.slow
def test_parameters_fitted_to_a_folder_replace_the_shipped_ones(folder, run, capsys):
    Path("people").mkdir()
    for person in range(2, 20):
        for visit in range(2):
            Path(f"people/{person}_{visit}.png").write_bytes(drawn(person, visit).png())
    assert fit.main([f"people@{DPI}", "--out", "fit.npz", "--validate"]) == 0
    assert "people, fused: EER 0.00%, false matches 0/612" in capsys.readouterr().out
    shipped, fitted = (
        run("0_0.png", "0_1.png", *more)[1][1] for more in ([], ["--parameters", "fit.npz"])
    )
    assert fitted[3] == "true"
    assert fitted[2] != shipped[2]

import json
import shutil
import subprocess
import sys

import pytest

from biometrics.classifiers.studies import PRESETS
from biometrics.evaluation.settings import method_titles
from handweb.cli.evaluate import main
from tests.biometrics.evaluation.hands import DPI, write_folder
from tests.needs import HANDS

FILES = ["report.json", "report.pdf", "report.xlsx", "scores.csv"]


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "hands")


def evaluate(source, out, *options):
    code = main([str(source), "--out", str(out), *options])
    return code, json.loads((out / "report.json").read_text())


def test_it_shows_its_reading_and_writes_the_report_without_loading_django(folder, tmp_path):
    script = (
        "import sys; from handweb.cli import main; code = main(); "
        "assert not {'django', 'celery'} & set(sys.modules); sys.exit(code)"
    )
    arguments = ["evaluate", folder, "--method", "fused", "--out", tmp_path / "out"]
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("12 images of 4 people (3 each), going by the file names.")
    assert "SYNTHETIC" in done.stdout
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == FILES


def test_a_zip_gives_the_figures_of_its_folder_and_a_refusal_exits_with_1(folder, tmp_path):
    (folder / "mano1_9.jpg").write_text("no image")
    archive = shutil.make_archive(tmp_path / "hands", "zip", folder)
    code, report = evaluate(folder, folder / "out", "--method", "geometry")
    assert code == 1
    assert report["exclusions"][0]["name"] == "mano1_9.jpg"
    for source in (archive, folder):
        again = evaluate(source, tmp_path / "out", "--method", "geometry")[1]
        assert again["methods"] == report["methods"]


def test_a_dry_run_lists_every_file(folder, capsys):
    assert main([str(folder), "--dry-run"]) == 0
    assert "mano4_3.jpg: subject mano4" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--method", "magic"], "invalid choice"),
        (["--starts", "0"], "starts must be from 1 to 100"),
        (["--preset", "karlovcec", "--train", "2"], "--preset sets"),
        (["--protocol", "across-visits"], "images from two visits"),
        (["--parameters", __file__], "test_evaluate.py"),
    ],
)
def test_a_wrong_call_exits_with_2_and_writes_nothing(folder, tmp_path, capsys, options, cause):
    with pytest.raises(SystemExit) as stopped:
        evaluate(folder, tmp_path / "out", *options)
    assert stopped.value.code == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.glob("out/[!.]*"))


def test_too_many_images_are_refused_before_any_is_read(folder, monkeypatch, capsys):
    monkeypatch.setattr("biometrics.evaluation.acquisition.MAX_IMAGES", 11)
    with pytest.raises(SystemExit):
        main([str(folder), "--dry-run"])
    assert "These are 12 images" in capsys.readouterr().err


def test_a_stopped_study_finds_its_finished_parts_again(tmp_path, monkeypatch):
    folder, seen = write_folder(tmp_path / "hands", 2, 5), []

    def tables(hands, sized, seed, progress, checkpoints):
        seen.append(dict(checkpoints))
        if not checkpoints:
            checkpoints["first"] = b"done"
            raise KeyboardInterrupt
        return []

    monkeypatch.setattr(PRESETS["karlovcec"], "_tables", tables)
    arguments = folder, tmp_path / "out", "--preset", "karlovcec", "--dpi", str(DPI)
    with pytest.raises(SystemExit):
        evaluate(*arguments)
    evaluate(*arguments)
    assert seen == [{}, {"first": b"done"}]


@pytest.mark.slow
@pytest.mark.needs("hands")
def test_all_fourteen_methods_run_on_real_scans(tmp_path):
    _, report = evaluate(HANDS / "flatbed", tmp_path, "--dpi", "60", "--starts", "1")
    assert [method["name"] for method in report["methods"]] == list(method_titles())
    assert len(report["methods"]) == 14
    assert not report["synthetic"]
    assert all(method["rank_1"]["value"] > 3 / 14 for method in report["methods"])

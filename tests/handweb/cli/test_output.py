"""What holds for the output of every command that needs no site."""

import os
import subprocess
import sys

import pytest

HANDWEB = [sys.executable, "-m", "handweb"]


@pytest.mark.parametrize("command", [["inspect"], ["compare", "--csv"]])
def test_a_file_name_in_another_encoding_is_printed(command, tmp_path):
    for name in (b"caf\xe9.jpg", b"other.jpg"):
        (tmp_path / os.fsdecode(name)).write_text("words")
    environment = os.environ | {"PYTHONIOENCODING": "utf-8:strict"}
    result = subprocess.run([*HANDWEB, *command, tmp_path], env=environment, capture_output=True)
    assert (result.returncode, b"caf\\udce9.jpg" in result.stdout) == (1, True)


def test_a_reader_that_leaves_early_causes_no_traceback(tmp_path):
    (tmp_path / "a.jpg").write_text("words")
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*HANDWEB, "inspect", tmp_path], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")

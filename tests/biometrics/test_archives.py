import contextlib
import io
import os
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from biometrics import archives
from biometrics.archives import Archive, Folder, UnreadableFiles


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, method)
    return file


def test_a_folder_and_its_archive_list_the_same_visible_files(tmp_path):
    files = {"set/Z\u030ciga_1.jpg": b"hand", "__MACOSX/set/._a": b"", "set/Thumbs.db": b""}
    zipfile.ZipFile(zipped(files)).extractall(tmp_path)
    for source in (Folder(tmp_path), Archive(zipped(files))):
        assert source.names == ["set/Žiga_1.jpg"]
        assert source.read("set/Žiga_1.jpg") == b"hand"


def test_a_file_whose_name_is_not_utf_8_gets_one_that_can_be_printed(tmp_path):
    (tmp_path / os.fsdecode(b"M\xfcller_1.jpg")).write_bytes(b"hand")
    assert Folder(tmp_path).read(r"M\xfcller_1.jpg") == b"hand"


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"], ids=["macOS", "Windows"])
def test_a_name_is_read_when_the_archive_does_not_state_its_encoding(encoding):
    name = "Müller_1.jpg".encode(encoding)
    data = zipped({"x" * len(name): b""}).getvalue().replace(b"x" * len(name), name)
    assert Archive(io.BytesIO(data)).names == ["Müller_1.jpg"]


def test_backslashes_from_windows_separate_folders():
    assert Archive(zipped({"ana\\1.jpg": b""})).names == ["ana/1.jpg"]


@pytest.mark.parametrize("name", ["../a.jpg", "/a.jpg", "C:\\a.jpg", "a\\..\\..\\b.jpg"])
def test_a_path_that_leaves_the_archive_is_refused(name):
    with pytest.raises(UnreadableFiles, match="points outside"):
        Archive(zipped({name: b""}))


@pytest.mark.parametrize(
    ("limit", "cause"),
    [("ANY_RATIO_BYTES", "would unpack to"), ("MAX_FILE_BYTES", "larger"), ("MAX_FILES", "Split")],
)
def test_an_archive_past_a_limit_is_refused_before_anything_is_unpacked(monkeypatch, limit, cause):
    monkeypatch.setattr(archives, limit, 0)
    with pytest.raises(UnreadableFiles, match=cause):
        Archive(zipped({"a": bytes(2**20)}))


def test_compression_that_python_cannot_bound_is_refused():
    with pytest.raises(UnreadableFiles, match="Deflate"):
        Archive(zipped({"a": b"a"}, zipfile.ZIP_BZIP2))


@given(st.integers(0, 125), st.integers(0, 255))
def test_a_damaged_archive_gives_the_true_bytes_or_a_named_refusal(at, byte):
    file = zipped({"a.jpg": b"a hand, a hand, and a hand"})
    file.getbuffer()[at % len(file.getvalue())] = byte
    with contextlib.suppress(UnreadableFiles):
        archive = Archive(file)
        assert {archive.read(name) for name in archive.names} <= {b"a hand, a hand, and a hand"}

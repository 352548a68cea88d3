"""The files in a folder or a ZIP archive, by name. Nothing is ever unpacked to disk."""

import os
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO, Protocol

MAX_FILES = 50_000
MAX_FILE_BYTES = 256 * 2**20  # A4 at 600 dpi in 16-bit colour is 209 MB.
MAX_UNPACKED_BYTES = 32 * 2**30
# Scans shrink by less than 10, and uncompressed silhouettes by about 200. Deflate stops near 1,030.
MAX_RATIO = 400
ANY_RATIO_BYTES = 64 * 2**20
PASSWORD_FLAG, UTF_8_FLAG = 1, 1 << 11
SYSTEM_FILES = {"__macosx", "thumbs.db", "desktop.ini", "@eadir"}


class UnreadableFiles(ValueError):
    """A folder or an archive was refused. The message names the cause."""


class Files(Protocol):
    """`names` are relative, with forward slashes, and leave out hidden and system files."""

    @property
    def names(self) -> Sequence[str]: ...

    def read(self, name: str) -> bytes: ...


class Folder:
    def __init__(self, path: Path) -> None:
        if not path.is_dir():
            raise UnreadableFiles(f"{path} is not a folder.")
        self._paths: dict[str, Path] = {}
        for file in path.rglob("*"):
            spelt = os.fsencode(file.relative_to(path).as_posix())
            name = _composed(spelt.decode(errors="backslashreplace"))
            if is_visible(name) and file.is_file():
                self._paths[name] = file
                _check_count(len(self._paths))
        self.names = sorted(self._paths)

    def read(self, name: str) -> bytes:
        try:
            _check_size(name, self._paths[name].stat().st_size)
            return self._paths[name].read_bytes()
        except OSError as error:
            raise UnreadableFiles(f"{name} can't be read: {error.strerror}.") from error


class Archive:
    """A ZIP archive whose directory has been checked. The caller opens and closes `file`."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            self._zip = zipfile.ZipFile(file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError) as error:
            raise UnreadableFiles("This is not a ZIP archive, or it was cut short.") from error
        entries = [entry for entry in self._zip.infolist() if not entry.is_dir()]
        _check_count(len(entries))
        self.unpacked_bytes = sum(entry.file_size for entry in entries)
        allowed = max(ANY_RATIO_BYTES, MAX_RATIO * file.seek(0, 2))
        if self.unpacked_bytes > min(allowed, MAX_UNPACKED_BYTES):
            raise UnreadableFiles(
                f"This archive would unpack to {self.unpacked_bytes / 2**20:,.0f} MB. The limit is "
                f"{MAX_RATIO} times its own size, and {MAX_UNPACKED_BYTES // 2**30} GB."
            )
        self._entries: dict[str, zipfile.ZipInfo] = {}
        for entry in entries:
            _check_entry(entry)
            name = listed_name(_spelling(entry))
            if name in self._entries:
                raise UnreadableFiles(f"This archive holds two files named {name}.")
            if name:
                self._entries[name] = entry
        self.names = sorted(self._entries)

    def read(self, name: str) -> bytes:
        entry = self._entries[name]
        try:
            with self._zip.open(entry) as member:
                # Asking for a length bounds the inflating, even if the directory understates it.
                return member.read(entry.file_size + 1)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError) as error:
            raise UnreadableFiles(f"{name} is damaged in the archive.") from error


def listed_name(written: str) -> str:
    """A path that came with a file, as `names` lists it. Empty for a hidden or system file."""
    # Windows PowerShell writes backslashes.
    path = PureWindowsPath(written)
    if path.anchor or ".." in path.parts:
        raise UnreadableFiles(f"{written} points outside the archive or folder.")
    name = _composed(path.as_posix())
    return name if is_visible(name) else ""


def _spelling(entry: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so, and zipfile then reads them as CP437."""
    if not entry.flag_bits & UTF_8_FLAG:
        with suppress(UnicodeError):
            return entry.filename.encode("cp437").decode()
    return entry.filename


def _check_entry(entry: zipfile.ZipInfo) -> None:
    if stat.S_ISLNK(entry.external_attr >> 16):
        raise UnreadableFiles(f"{entry.filename} points outside the archive.")
    if entry.flag_bits & PASSWORD_FLAG:
        raise UnreadableFiles("This archive has a password. Make it again without one.")
    # Python inflates bzip2 and LZMA members without any bound on memory.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableFiles("This archive isn't compressed with Deflate, the usual method.")
    _check_size(entry.filename, entry.file_size)


def _composed(name: str) -> str:
    """macOS writes an accent as a separate character, which a typed name would not equal."""
    return unicodedata.normalize("NFC", name)


def is_visible(name: str) -> bool:
    return not any(
        part.startswith((".", "~$")) or part.lower() in SYSTEM_FILES
        for part in PurePosixPath(name).parts
    )


def _check_count(count: int) -> None:
    if count > MAX_FILES:
        raise UnreadableFiles(f"There are more than {MAX_FILES:,} files. Split them up.")


def _check_size(name: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableFiles(f"{name} is larger than {MAX_FILE_BYTES // 2**20} MB.")

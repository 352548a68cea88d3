"""A folder that came through a browser or the API, as the files in it."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import IO

from biometrics.archives import UnreadableFiles, listed_name
from handweb.errors import Refused
from handweb.imports.models import Import
from handweb.imports.receiving import receive_images
from handweb.imports.rows import Options


class SentFolder:
    def __init__(self, files: Sequence[IO[bytes]], paths: Sequence[str]) -> None:
        if len(paths) != len(files):
            raise UnreadableFiles(f"There are {len(files)} files, but {len(paths)} paths.")
        self._files: dict[str, IO[bytes]] = {}
        for path, file in zip(paths, files, strict=True):
            if (name := listed_name(path)) and self._files.setdefault(name, file) is not file:
                raise UnreadableFiles(f"There are two files named {name}.")
        self.names = sorted(self._files)

    def read(self, name: str) -> bytes:
        self._files[name].seek(0)
        return self._files[name].read()


def receive_folder(
    files: Sequence[IO[bytes]], paths: Sequence[str], options: Options, actor: str
) -> Import:
    """`paths` come apart from the files, because an upload's name loses its folders."""
    try:
        folder = SentFolder(files, paths or [file.name for file in files])
    except UnreadableFiles as error:
        raise Refused("unreadable", str(error), HTTPStatus.UNPROCESSABLE_ENTITY) from None
    tops = {name.partition("/")[0] for name in folder.names}
    return receive_images(folder, tops.pop() if len(tops) == 1 else "", options, actor)

"""Files that are sent as they are made, and so never lie on the site's disk."""

import codecs
import io
import mimetypes
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from biometrics.tables import Cell, csv_lines

# Python knows this one only from a system file that slim images lack.
mimetypes.add_type("application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", ".xlsx")


def content_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def attachment(name: str, pieces: Iterable[bytes]) -> StreamingHttpResponse:
    return StreamingHttpResponse(
        pieces,
        content_type=content_type(name),
        headers={"Content-Disposition": content_disposition_header(True, name)},
    )


def csv_pieces(rows: Iterable[Sequence[Cell]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # By which Excel knows the encoding.
    lines = csv_lines(rows)
    while piece := "".join(islice(lines, 1000)):
        yield piece.encode()


def zip_pieces(files: Iterable[tuple[str, bytes]]) -> Iterator[bytes]:
    pieces: list[bytes] = []

    class Sink(io.RawIOBase):
        def write(self, data: Any) -> int:
            pieces.append(bytes(data))
            return len(data)

    # Unless members are deflated, a reader that streams can't find their ends. Level 0 is free.
    with zipfile.ZipFile(Sink(), "w", zipfile.ZIP_DEFLATED, compresslevel=0) as archive:
        for name, content in files:
            archive.writestr(name, content)
            yield from pieces
            pieces.clear()
    yield from pieces

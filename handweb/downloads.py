"""Files that are sent as they are made, and so never lie on the site's disk."""

import codecs
import mimetypes
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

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

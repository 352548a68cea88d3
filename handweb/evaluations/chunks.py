"""Encrypted files of any size, written and read a piece at a time."""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, Self

from django.db.models import Model

from handweb.database import exclusive
from handweb.evaluations.models import Chunk

CHUNK_BYTES = 8 * 2**20

Transaction = Callable[[], AbstractContextManager[None]]


class Writer:
    """Each piece's row is added inside `transaction`, which may raise to refuse it."""

    def __init__(
        self, name: str, transaction: Transaction = exclusive, squeeze: bool = True, **owners: Model
    ) -> None:
        self._fields = {"name": name, **owners}
        self._transaction = transaction
        self._level = int(squeeze)
        self._pending = bytearray()
        self._number = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None:
            self._store()

    def write(self, data: bytes) -> None:
        self._pending += data
        while len(self._pending) > CHUNK_BYTES:
            self._store()

    def _store(self) -> None:
        chunk = Chunk(number=self._number, **self._fields)
        try:
            chunk.write_file("data", zlib.compress(self._pending[:CHUNK_BYTES], self._level))
            with self._transaction():
                chunk.save(force_insert=True)
        except BaseException:
            chunk.delete_files()
            raise
        del self._pending[:CHUNK_BYTES]
        self._number += 1


def write(name: str, data: bytes, transaction: Transaction = exclusive, **owners: Any) -> None:
    with Writer(name, transaction, **owners) as writer:
        writer.write(data)


def content(chunk: Chunk) -> bytes:
    return zlib.decompress(chunk.read_file("data"))


def pieces(name: str, **owners: Model) -> Iterator[bytes]:
    return map(content, list(Chunk.objects.filter(name=name, **owners)))


def read_json(name: str, **owners: Model) -> Any:
    """None if there is no such file."""
    return json.loads(b"".join(pieces(name, **owners)) or b"null")

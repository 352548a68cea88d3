"""Transactions that behave alike on SQLite and PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import connection, transaction

_is_held = ContextVar("is_held", default=False)


@contextmanager
def exclusive(*, savepoint: bool = True) -> Iterator[None]:
    """Run a transaction while no other `exclusive()` runs, so that what it reads stays true.

    SQLite has one writer anyway, and nearly every write appends to the audit chain, which has one
    end. Finer locks would gain little and could deadlock. Do slow work before entering.
    """
    with transaction.atomic(savepoint=savepoint):
        if connection.vendor == "postgresql" and not _is_held.get():
            with connection.cursor() as cursor:
                cursor.execute("SELECT pg_advisory_xact_lock(1)")
        outside = _is_held.set(True)
        try:
            yield
        finally:
            _is_held.reset(outside)


@contextmanager
def without_waiting_for_disk() -> Iterator[None]:
    """For a write that a power cut may undo without harm, such as a counter or a lease."""
    if connection.in_atomic_block:
        yield
    elif connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET LOCAL synchronous_commit = off")
            yield
    else:
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous = NORMAL")
            try:
                yield
            finally:
                cursor.execute("PRAGMA synchronous = FULL")


def flush_deleted_rows() -> bool:
    """Empty SQLite's write-ahead log, which keeps old pages. Return False if a reader held it."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        # The checkpoint holds writers back while it waits, so it mustn't wait long.
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 2000")
        try:
            busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")
    return not busy

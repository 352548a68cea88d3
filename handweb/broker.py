"""Celery's SQLite transport, made cheap enough to poll while someone waits at a scanner."""

import json
import os
from contextlib import closing
from queue import Empty
from typing import Any

from kombu.transport import sqlalchemy as stock
from sqlalchemy import Engine, event

OLDEST = """
    SELECT min(message.id) FROM kombu_message AS message
    JOIN kombu_queue AS queue ON queue.id = message.queue_id WHERE queue.name = ?
"""


class Channel(stock.Channel):
    def _engine_from_config(self) -> Engine:
        engine = super()._engine_from_config()

        @event.listens_for(engine, "connect")
        def configure(connection: Any, _: object) -> None:
            # Messages needn't survive a power cut: the sweep sends every waiting job again.
            connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL")

        os.register_at_fork(after_in_child=lambda: engine.dispose(close=False))
        return engine

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        """Take the oldest message.

        The stock method takes the write lock and runs the ORM on every poll, and keeps delivered
        messages for good.
        """
        engine, _ = self._open()
        with closing(engine.raw_connection()) as connection:
            (oldest,) = connection.execute(OLDEST, [queue]).fetchone()
            if oldest is None:
                raise Empty
            taken = connection.execute(
                "DELETE FROM kombu_message WHERE id = ? RETURNING payload", [oldest]
            ).fetchall()
            connection.commit()
        if not taken:
            raise Empty
        return json.loads(taken[0][0])


class Transport(stock.Transport):
    Channel = Channel
    polling_interval = 0.02  # Passed as an option, it would reach create_engine(), which raises.

from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from handweb.operations.base import SiteCommand
from handweb.vault.secret import open_vault

STALLED_SECONDS = 5


def discard_unread_upload(worker: Any, request: Any, environ: dict[str, Any]) -> None:
    """After an early refusal, read on to the request's end.

    gunicorn would drop the connection that it has just promised to keep. That breaks the caller's
    next call, or this one if they are still sending.
    """
    if 0 < int(environ.get("CONTENT_LENGTH") or 0) <= settings.MAX_REQUEST_BYTES:
        environ["gunicorn.socket"].settimeout(STALLED_SECONDS)
        with suppress(OSError):
            while request.body.read(2**16):
                pass


class Server(BaseApplication):
    def __init__(self, options: dict[str, Any]) -> None:
        self.options = options
        super().__init__()

    def load_config(self) -> None:
        for name, value in self.options.items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        get_resolver().reverse_dict  # noqa: B018 - imports every page once, before the fork.
        return get_wsgi_application()


class Command(SiteCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")
        parser.add_argument("--processes", type=int, default=2, metavar="N")
        parser.add_argument("--certificate", metavar="FILE")
        parser.add_argument("--key", metavar="FILE")

    def handle(self, **options: Any) -> None:
        open_vault()
        connections.close_all()
        server = {
            "bind": options["bind"],
            "workers": options["processes"],
            "certfile": options["certificate"],
            "keyfile": options["key"],
            # Threads, because most of a call's time goes in waiting for its job.
            "worker_class": "gthread",
            "threads": 12,
            "preload_app": True,
            # At the usual 2 s, a client's next call often meets its connection being closed.
            "keepalive": 130,
            "post_request": discard_unread_upload,
            "graceful_timeout": 3,
            "timeout": 120,
            "loglevel": "warning",
            "control_socket_disable": True,
        }
        Server(server).run()

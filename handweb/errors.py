"""The one way in which a rule says no."""

import errno
import logging
from http import HTTPStatus
from typing import Any

from django.db import OperationalError

logger = logging.getLogger(__name__)


class Refused(Exception):
    """What was asked can't be done, and nothing was changed.

    Pages show `message`. The API answers with `status`, and gives `code` for programs to act on.
    """

    def __init__(self, code: str, message: str, status: int = HTTPStatus.CONFLICT) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status

    def as_json(self) -> dict[str, Any]:
        return {"problem": self.code, "message": self.message, "details": []}


def as_refusal(error: Exception) -> Refused | None:
    """Return what to tell a user about an error, or None if it is a fault of the program."""
    if isinstance(error, Refused):
        return error
    if is_disk_full(error):
        logger.error("The disk is full.")
        message = "The site's disk is full, so nothing was saved. Ask an administrator for room."
        return Refused("disk_full", message, HTTPStatus.INSUFFICIENT_STORAGE)
    if isinstance(error, OperationalError):
        logger.error("The database didn't answer.", exc_info=error)
        message = "The site can't reach its database just now. Try again in a moment."
        return Refused("unavailable", message, HTTPStatus.SERVICE_UNAVAILABLE)
    return None


def is_disk_full(error: Exception) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cause = error.__cause__
    return (
        getattr(cause, "sqlite_errorname", None) == "SQLITE_FULL"
        or getattr(cause, "sqlstate", None) == "53100"  # PostgreSQL's disk_full.
    )

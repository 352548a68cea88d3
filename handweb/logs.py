"""A log format that leaves out what could name a person."""

import logging
import traceback


class Formatter(logging.Formatter):
    """Shows where an exception was raised, without its text, which may quote a row or a file."""

    def format(self, record: logging.LogRecord) -> str:
        request = getattr(record, "request", None)
        match = getattr(request, "resolver_match", None)
        # An address can hold a subject's code; its route can't.
        message = f"Request to {match.route} failed" if match else record.getMessage()
        lines = [f"{self.formatTime(record)} {record.levelname} {record.name}: {message}\n"]
        if record.exc_info and (error := record.exc_info[1]):
            lines += traceback.format_tb(error.__traceback__)
            lines.append(f"{type(error).__module__}.{type(error).__qualname__}")
            if isinstance(error, OSError):
                lines.append(f": {error.strerror}")
        return "".join(lines).rstrip()


def tells_something(record: logging.LogRecord) -> bool:
    """Django logs every answer above 499, even a health check's "not yet"."""
    return bool(record.exc_info) or not hasattr(record, "status_code")

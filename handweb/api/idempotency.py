"""Safe retries: a call with the Idempotency-Key of an earlier one gets that one's answer."""

import hashlib
import json
from collections.abc import Iterator
from datetime import timedelta
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from django.core.serializers.json import DjangoJSONEncoder
from django.utils import timezone

from handweb.api.models import RememberedCall
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.subjects.models import Subject
from handweb.vault import cipher
from handweb.vault.secret import keyed_hash

if TYPE_CHECKING:
    from rest_framework.request import Request

HEADER = "Idempotency-Key"
REMEMBERED_FOR = timedelta(days=1)
# No call runs this long, so its process must have died.
GIVEN_UP_AFTER = timedelta(minutes=2)

Answer = tuple[int, Any, dict[str, str]]
"""Status, data and headers."""


class IdempotentCall:
    def __init__(self, request: "Request") -> None:
        keys = f"{request.headers['Authorization'].split()[-1]} {request.headers[HEADER]}".encode()
        self._id = keyed_hash("call", keys)
        self._key = bytes.fromhex(keyed_hash("answer", keys))
        self._fingerprint = keyed_hash("request", keys + _contents(request))
        self._row = RememberedCall.objects.filter(pk=self._id)

    def begin(self) -> Answer | None:
        """Return the earlier answer, or else None, having claimed the key for this call."""
        with exclusive():
            self._row.filter(status=None, created_at__lt=timezone.now() - GIVEN_UP_AFTER).delete()
            earlier, is_new = self._row.get_or_create(
                pk=self._id, defaults={"fingerprint": self._fingerprint}
            )
        if is_new:
            return None
        if earlier.fingerprint != self._fingerprint:
            message = f"This {HEADER} was used for a different request."
            raise Refused("idempotency_key_reused", message, HTTPStatus.UNPROCESSABLE_ENTITY)
        if earlier.status is None:
            raise Refused("in_progress", "The first request is still running. Ask again shortly.")
        if not earlier.sealed_answer:
            message = "This request was carried out, but its subject has since been erased."
            raise Refused("erased", message, HTTPStatus.GONE)
        data, headers = json.loads(cipher.decrypt(self._key, earlier.sealed_answer))
        return earlier.status, data, headers

    def remember(self, status: int, data: Any, headers: dict[str, str]) -> None:
        answer = json.dumps([data, headers], cls=DjangoJSONEncoder).encode()
        with exclusive():
            self._row.update(status=status, sealed_answer=cipher.encrypt(self._key, answer))
            self._row.get().subjects.set(Subject.objects.filter(code__in=set(_codes_in(data))))

    def release(self) -> None:
        """Free the key of a call that was refused, and so changed nothing."""
        self._row.filter(status=None).delete()


def _contents(request: "Request") -> bytes:
    """What was asked. Not the body's bytes: a multipart boundary differs from retry to retry."""

    def digest(upload: Any) -> str:
        content = hashlib.file_digest(upload.file, "sha256").hexdigest()
        upload.seek(0)
        return content

    data = dict(request.data.lists()) if hasattr(request.data, "lists") else request.data
    asked = [request.method, request.get_full_path(), data]
    return json.dumps(asked, sort_keys=True, default=digest).encode()


def _codes_in(data: Any, field: str = "") -> Iterator[str]:
    """The API names a subject in one of these fields, wherever it names one."""
    if isinstance(data, dict):
        for name, inner in data.items():
            yield from _codes_in(inner, name)
    elif isinstance(data, list):
        for inner in data:
            yield from _codes_in(inner, field)
    elif isinstance(data, str) and field in ("code", "subject", "subjects"):
        yield data


def forget_old_calls() -> None:
    RememberedCall.objects.filter(created_at__lt=timezone.now() - REMEMBERED_FOR).delete()

"""The one shape of every error."""

from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django
from django.http import Http404
from rest_framework import exceptions, serializers
from rest_framework.response import Response
from rest_framework.views import exception_handler

from handweb.errors import Refused, as_refusal


class DetailSerializer(serializers.Serializer):
    field = serializers.CharField(help_text="The field, or the name of the image, at fault.")
    problem = serializers.CharField()
    message = serializers.CharField()


class ErrorSerializer(serializers.Serializer):
    problem = serializers.CharField(help_text="A code for programs to act on.")
    message = serializers.CharField(help_text="What went wrong and what to do, for people.")
    details = DetailSerializer(many=True)


def as_response(error: Exception, context: dict[str, Any]) -> Response | None:
    if refusal := as_refusal(error):
        return Response(refusal.as_json(), refusal.status)
    error = _translated(error)
    if (response := exception_handler(error, context)) is None:
        return None
    if isinstance(error, exceptions.ValidationError):
        details = list(_details(error.detail))
        message = " ".join(f"{d['field']}: {d['message']}".lstrip(": ") for d in details)
        response.data = Refused("invalid", message).as_json() | {"details": details}
    else:
        detail = response.data["detail"]
        response.data = Refused(detail.code, str(detail)).as_json()
    return response


def _translated(error: Exception) -> Exception:
    match error:
        case django.ValidationError():
            return exceptions.ValidationError(serializers.as_serializer_error(error))
        case Http404() | django.ObjectDoesNotExist():
            return exceptions.NotFound("There is no such thing here, or it has been erased.")
        case django.RequestDataTooBig() | django.TooManyFilesSent() | django.TooManyFieldsSent():
            return exceptions.ParseError("The request holds too many fields, or too much text.")
        case RecursionError():
            return exceptions.ParseError("The request is nested too deeply.")
    return error


def _details(detail: Any, field: str = "") -> Iterator[dict[str, str]]:
    if isinstance(detail, dict):
        for name, inner in detail.items():
            path = field if name == "non_field_errors" else f"{field}.{name}".lstrip(".")
            yield from _details(inner, path)
    elif isinstance(detail, list):
        for inner in detail:
            yield from _details(inner, field)
    else:
        yield {"field": field, "problem": detail.code or "invalid", "message": str(detail)}

"""What every call of the API is built on."""

import json
from http import HTTPStatus
from typing import Any, cast

from django.http import Http404
from django.urls import URLPattern, URLResolver
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.permissions import SAFE_METHODS
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter
from rest_framework.views import APIView
from rest_framework.viewsets import GenericViewSet

from handweb.accounts.models import ApiKey
from handweb.accounts.roles import Action
from handweb.api.idempotency import HEADER, Answer, IdempotentCall
from handweb.subjects.models import Subject

WAIT_SECONDS = 10
"""How long a call waits for its job before it answers 202."""


class AlreadyAnswered(Exception):
    pass


class Calls(GenericViewSet):
    """A group of calls. Views call the apps' rules, and let their refusals rise."""

    requires: dict[str, Action] = {}
    """What the key must be allowed, by the name of the view's method. "*" covers the rest."""

    _call: IdempotentCall | None = None

    def required_action(self) -> Action | None:
        return self.requires.get(self.action, self.requires.get("*"))

    @property
    def key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    @property
    def actor(self) -> str:
        return self.key.actor

    def valid(
        self, serializer: type[serializers.Serializer], strict: bool = False, **options: Any
    ) -> dict[str, Any]:
        """The request's data, as the serializer reads it.

        A change, or a `strict` call, refuses a field that it doesn't know or can't set. Ignoring
        one would look like success. A change may repeat what its `instance` already shows.
        """
        given = serializer(data=self.request.data, context=self.get_serializer_context(), **options)
        given.is_valid(raise_exception=True)
        taken = [name for name, field in given.fields.items() if not field.read_only]
        sent, others = self.request.data, set(self.request.data) - set(taken)
        if others and given.instance is not None:
            shown = json.loads(JSONRenderer().render(self.get_serializer(given.instance).data))
            others -= {name for name in others & shown.keys() if sent[name] == shown[name]}
        unknown = [*others, *self.request.query_params]
        if unknown and (strict or given.partial):
            message = f"This call takes only {', '.join(taken)}, in its body."
            raise ValidationError(dict.fromkeys(sorted(unknown), message), "unknown_field")
        return given.validated_data

    def changes_to(self, instance: object, form: type[serializers.Serializer]) -> dict[str, Any]:
        return self.valid(form, instance=instance, partial=True)

    def answer(self, instance: object, status: int = HTTPStatus.OK, **options: Any) -> Response:
        return Response(self.get_serializer(instance).data, status, **options)

    def page_of(self, rows: Any, serializer: type[serializers.Serializer]) -> Response:
        return self.get_paginated_response(serializer(self.paginate_queryset(rows), many=True).data)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # A client that asks for a download's own type would otherwise get 406.
        return super().perform_content_negotiation(request, force=True)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method not in SAFE_METHODS and request.headers.get(HEADER) and request.auth:
            call = IdempotentCall(request)
            if earlier := call.begin():
                raise AlreadyAnswered(earlier)
            self._call = call

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, AlreadyAnswered):
            status, data, headers = cast(Answer, error.args[0])
            return Response(data, status, headers=headers)
        if call := self._call:
            self._call = None
            call.release()
        return super().handle_exception(error)

    def finalize_response(
        self, request: Request, response: Any, *args: Any, **kwargs: Any
    ) -> Response:
        unusable = response.status_code == HTTPStatus.UNPROCESSABLE_ENTITY
        if self._call and isinstance(response, Response) and not unusable:
            self._call.remember(response.status_code, response.data, dict(response.headers))
        elif self._call:
            self._call.release()  # A download, or images that enrolled nothing.
        return super().finalize_response(request, response, *args, **kwargs)


class SubjectCalls(Calls):
    """Calls under `subjects/CODE/`."""

    queryset = Subject.objects.all()
    lookup_field = "code"
    lookup_value_regex = "[^/]+"

    def get_object(self) -> Subject:
        return subject_with(self.kwargs["code"])


def subject_with(code: str) -> Subject:
    return get_object_or_404(Subject.objects.with_code(code))


def routes(**calls_by_prefix: type[Calls]) -> list[URLPattern | URLResolver]:
    """The addresses of groups of calls. In a prefix, an underscore stands for a hyphen."""
    router = SimpleRouter()
    for name, calls in calls_by_prefix.items():
        router.register(name.replace("_", "-"), calls, basename=name)
    return router.urls


class NoSuchCall(APIView):
    """Gives an unknown address the same shape of error as the rest."""

    schema = None
    permission_classes = []

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        raise Http404

"""Adds to every call's description what all calls share."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse

from handweb.accounts.roles import ALLOWED
from handweb.api.errors import ErrorSerializer
from handweb.api.idempotency import HEADER


class Schema(AutoSchema):
    def get_description(self) -> str:  # type: ignore[override]
        action = getattr(self.view, "required_action", lambda: None)()
        roles = f"Roles: {', '.join(sorted(ALLOWED[action]))}." if action else ""
        return f"{super().get_description()}\n\n{roles}".strip()

    def get_override_parameters(self) -> list[Any]:
        if self.method == "GET":
            return []
        description = "Any text of your choice. A retry with the same one is not carried out again."
        return [OpenApiParameter(HEADER, str, OpenApiParameter.HEADER, description=description)]

    def _get_response_bodies(self, direction: Any = "response") -> dict[str, Any]:
        refusal = OpenApiResponse(ErrorSerializer, "A refusal, or a fault.")
        error = self._get_response_for_code(refusal, "4XX", ["application/json"], direction)
        return super()._get_response_bodies(direction) | {"4XX": error, "5XX": error}


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "handweb.api.access.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}

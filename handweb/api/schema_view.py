from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView


@cache
def openapi_schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


class SchemaView(APIView):
    """The OpenAPI schema, for any key."""

    schema = None
    permission_classes = [IsAuthenticated]

    def get(self, request: Request) -> Response:
        return Response(openapi_schema())

"""The OpenAPI schema as pages. The usual viewers need inline styles, which the CSP forbids."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render

from frontend.access import allow
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.api.schema_view import openapi_schema
from handweb.downloads import attachment

Json = dict[str, Any]
FIRST_GROUP = "verify"


@dataclass(frozen=True)
class Field:
    name: str
    kind: str
    required: bool
    description: str


@dataclass(frozen=True)
class Body:
    label: str
    media: str
    fields: list[Field]


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    paragraphs: list[str]
    bodies: list[Body]


@allow(Action.USE_SITE)
def index(request: Request) -> HttpResponse:
    groups, group = _calls_by_group(), request.GET.get("group", FIRST_GROUP)
    if group not in groups:
        raise Http404
    context = {"groups": sorted(groups), "group": group, "calls": groups[group]}
    return render(request, "staff/reference.html", context)


@allow(Action.USE_SITE)
def download(request: Request) -> StreamingHttpResponse:
    return attachment("openapi.json", [json.dumps(openapi_schema(), indent=2).encode()])


@cache
def _calls_by_group() -> dict[str, list[Call]]:
    groups = defaultdict(list)
    for path, methods in openapi_schema()["paths"].items():
        for method, call in methods.items():
            paragraphs = call.get("description", "").split("\n\n")
            described = Call(method.upper(), path, paragraphs, list(_bodies(call)))
            groups[call["tags"][0]].append(described)
    return dict(groups)


def _bodies(call: Json) -> Iterator[Body]:
    if parameters := call.get("parameters"):
        fields = [
            Field(p["name"], f"{_kind(p['schema'])}, in the {p['in']}", "required" in p, _note(p))
            for p in parameters
        ]
        yield Body("Parameters", "", fields)
    answers = {f"Answer {status}": answer for status, answer in call["responses"].items()}
    for label, body in ({"Request": call.get("requestBody")} | answers).items():
        if body is not None:
            content: dict[str, Json] = body.get("content", {})
            schema = next((media["schema"] for media in content.values()), Json())
            yield Body(label, ", ".join(content), list(_fields(schema)))


def _fields(schema: Json, prefix: str = "") -> Iterator[Field]:
    """Nested fields are named by their path, such as `hands[].side`."""
    schema = _resolved(schema)
    if "items" in schema:
        yield from _fields(schema["items"], f"{prefix}[]")
    for name, inner in schema.get("properties", {}).items():
        path = f"{prefix}.{name}".lstrip(".")
        yield Field(path, _kind(inner), name in schema.get("required", ()), _note(inner))
        yield from _fields(inner, path)


def _resolved(schema: Json) -> Json:
    if "allOf" in schema:
        return _resolved(schema["allOf"][0]) | {"nullable": schema.get("nullable", False)}
    if "$ref" in schema:
        return openapi_schema()["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    return schema


def _kind(schema: Json) -> str:
    schema = _resolved(schema)
    if "items" in schema:
        kind = f"list of {_kind(schema['items'])}"
    elif "enum" in schema:
        kind = " | ".join(json.dumps(value) for value in schema["enum"] if value is not None)
    else:
        formats = {"binary": "file", "date": "date", "date-time": "date and time", "uuid": "UUID"}
        kind = formats.get(schema.get("format", "")) or schema.get("type", "any")
    # A larger bound is only the database's.
    if "minimum" in schema and schema.get("maximum", math.inf) < 2**31 - 1:
        kind += f", {schema['minimum']} to {schema['maximum']}"
    return f"{kind} or null" if schema.get("nullable") else kind


def _note(described: Json) -> str:
    """The description, without the list of choices that the field's kind has already."""
    return described.get("description", "").partition("* `")[0].strip()

"""Every address of the site, found by walking its URL patterns."""

import re
from dataclasses import dataclass
from typing import Any

from django.contrib.admindocs.views import simplify_regex
from django.urls import get_resolver

PARAMETER = re.compile(r"<(?:(\w+):)?(\w+)>")
API = "/api/v1/"
NO_SUCH_UUID = "00000000-0000-4000-8000-000000000000"


@dataclass(frozen=True)
class Route:
    template: str
    """Such as /subjects/<uuid:pk>/edit/."""
    view: Any
    choices: tuple[str, ...]
    """The values that the pattern itself lists for a parameter, as in (?P<kind>csv|xlsx)."""

    @property
    def is_api(self):
        return self.template.startswith(API)

    @property
    def area(self):
        return self.template.removeprefix(API if self.is_api else "/").split("/")[0]

    @property
    def methods(self):
        if not self.is_api:
            return ["get", "post"]
        return [method for method in getattr(self.view, "actions", ["get"]) if method != "head"]

    def rule(self, method):
        """The action that the view says it needs."""
        if not self.is_api:
            return getattr(self.view, "required_action", None)
        if not hasattr(self.view, "actions"):
            return None
        return self.view.cls(action=self.view.actions[method]).required_action()

    def to_nothing(self):
        """An address that reaches the view, and names no row."""
        values = {"kind": self.choices[0]} if self.choices else {}
        return PARAMETER.sub(
            lambda found: NO_SUCH_UUID if found[1] == "uuid" else values.get(found[2], "999999"),
            self.template,
        )


def routes(patterns=None, prefix="/"):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        text = str(pattern.pattern)
        template = prefix + (simplify_regex(text)[1:] if text.startswith("^") else text)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, template)
        else:
            listed = re.search(r"<kind>([\w|]+)\)", text)
            yield Route(template, pattern.callback, tuple(listed[1].split("|")) if listed else ())

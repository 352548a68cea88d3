"""The menu. It shows a link to whoever may open the view behind it, so it needs no rules."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest
from django.urls import resolve, reverse

from frontend.access import may_open


@dataclass(frozen=True)
class Link:
    label: str
    route: str
    icon: str
    key: str = ""
    covers: tuple[str, ...] = ()
    """Routes of other areas under which this link is the current one."""


MENU = {
    "": [
        Link("Home", "home:index", "home"),
        Link("Enrol", "enrolment:index", "enrol", "e", covers=("subjects:new",)),
        Link("Verify", "recognition:verify", "verify", "v"),
        Link("Identify", "recognition:identify", "search", "i"),
    ],
    "Records": [
        Link(
            "Subjects", "manage:subjects", "people", covers=("subjects:detail", "subjects:consent")
        ),
        Link("Attempts", "recognition:attempts", "list", covers=("recognition:attempt",)),
        Link("Studies", "studies:index", "flask"),
        Link("Imports", "imports:index", "upload"),
    ],
    "Accuracy": [
        Link("Evaluations", "evaluations:index", "chart"),
        Link("Models", "training:index", "layers"),
    ],
    "Site": [
        Link("Stations", "stations:index", "scanner"),
        Link("Staff and keys", "staff:index", "key"),
        Link("Settings", "policy:edit", "settings"),
        Link("Privacy", "privacy:index", "lock"),
        Link("Audit log", "audit:index", "document"),
        Link("Jobs", "jobs:index", "clock"),
    ],
}


def context(request: HttpRequest) -> dict[str, Any]:
    # A function, which templates call: fragments that draw no menu then don't pay for it.
    return {"navigation": lambda: _menu(request)}


def _menu(request: HttpRequest) -> list[tuple[str, list[tuple[Link, str, bool]]]]:
    current = _current(request)
    sections = []
    for heading, links in MENU.items():
        shown = []
        for link in links:
            url, view = _target(link.route)
            if may_open(request.user, view):
                shown.append((link, url, link == current))
        if shown:
            sections.append((heading, shown))
    return sections


@cache
def _target(route: str) -> tuple[str, Any]:
    url = reverse(route)
    return url, resolve(url).func


def _current(request: HttpRequest) -> Link | None:
    """The link that names this page, or else the first into the same area."""
    if (match := request.resolver_match) is None:
        return None
    links = [link for section in MENU.values() for link in section]
    named = [link for link in links if match.view_name in (link.route, *link.covers)]
    nearby = [link for link in links if link.route.startswith(f"{match.namespace}:")]
    return next(iter(named + nearby), None)

"""How a view says who may open it. One that says nothing is open to nobody."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.conf import settings
from django.http import HttpRequest

from handweb.accounts.roles import Action

View = TypeVar("View", bound=Callable[..., Any])


def allow(action: Action) -> Callable[[View], View]:
    """Open a view to the roles that may do `action`."""

    def mark(view: View) -> View:
        view.required_action = action  # type: ignore[attr-defined]
        return view

    return mark


def public(view: View) -> View:
    view.is_public = True  # type: ignore[attr-defined]
    return view


def is_public(view: Callable[..., Any]) -> bool:
    return getattr(view, "is_public", False)


def may_open(user: Any, view: Callable[..., Any]) -> bool:
    action = getattr(view, "required_action", None)
    return is_public(view) or (action is not None and user.is_authenticated and user.can(action))


def context(request: HttpRequest) -> dict[str, Any]:
    """Let templates ask `{% if can.erase %}` and `{% if demo %}`."""
    user: Any = getattr(request, "user", None)
    signed_in = user is not None and user.is_authenticated
    can = {action.value: signed_in and user.can(action) for action in Action}
    return {"can": can, "demo": settings.DEMO}

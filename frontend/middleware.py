"""What holds for every request."""

import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django.views import defaults
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from frontend.access import is_public, may_open
from handweb.errors import Refused, as_refusal
from handweb.policy.models import Policy

CONTENT_SECURITY_POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)
MAX_PUBLIC_BYTES = 64 * 2**10
ACTIVITY_SECONDS = 30  # How often a session is written, at most.


class PrivateResponses(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        add_never_cache_headers(response)
        response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
        response.headers["Permissions-Policy"] = "camera=(self), microphone=(), geolocation=()"
        return response


class Access(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., Any], *_: Any
    ) -> HttpResponse | None:
        limit = MAX_PUBLIC_BYTES if is_public(view) else settings.MAX_REQUEST_BYTES
        length = request.headers.get("Content-Length", "")
        if length.isdecimal() and int(length) > limit:
            message = f"A request may hold {limit / 2**20:g} MB at most. Send less at a time."
            return _answer(request, Refused("too_large", message, 413))
        if "%00" in request.get_full_path():  # PostgreSQL can't even look for such text.
            return _answer(request, Refused("invalid", "The address holds a null character.", 400))
        if _is_api(request) or is_public(view):
            return None  # The API asks the same table of roles, about a key.
        if request.user.is_authenticated:
            _sign_out_if_idle(request)
        if not request.user.is_authenticated:
            if _is_htmx(request):
                return HttpResponseClientRefresh()
            if request.method == "POST":  # A button's own address has no page to return to.
                page = urlsplit(_referring_page(request))._replace(scheme="", netloc="")
                return redirect_to_login(page.geturl() or "/")
            return redirect_to_login(request.get_full_path())
        if not may_open(request.user, view):
            raise PermissionDenied
        return None


def _sign_out_if_idle(request: HttpRequest) -> None:
    now = time.time()
    idle = now - request.session.setdefault("active_at", now)
    if idle < ACTIVITY_SECONDS:
        return
    if idle > 60 * Policy.current().idle_minutes:
        auth.logout(request)
        messages.info(request, "You were away for a while, so you have been signed out.")
    elif not (_is_htmx(request) and request.method == "GET"):  # A poll is not a person.
        request.session["active_at"] = now


class ShowRefusals(MiddlewareMixin):
    """Turns a rule's refusal into a message on the page that asked."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if (refusal := as_refusal(error)) is None:
            return None
        back, gone = _referring_page(request), refusal.status == HTTPStatus.NOT_FOUND
        if request.method != "POST" or not back:
            return _answer(request, refusal)
        messages.error(request, refusal.message)
        back = "/" if gone else back
        return HttpResponseClientRedirect(back) if _is_htmx(request) else redirect(back)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        """Django's own 405 is blank, and would hide a refusal that was on its way to the page."""
        if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED or _is_api(request):
            return response
        message = "This address has no page to open. Go back, and start from the page before it."
        explained = _answer(request, Refused("no_page", message, response.status_code))
        explained["Allow"] = response["Allow"]
        return explained


def _referring_page(request: HttpRequest) -> str:
    """The address that the request came from, or an empty string unless that is on this site."""
    url = request.headers.get("Referer", "")
    return url if url_has_allowed_host_and_scheme(url, {request.get_host()}) else ""


def server_error(request: HttpRequest) -> HttpResponse:
    if _is_api(request):
        message = "The site failed. Its log has the details."
        return _answer(request, Refused("server_error", message, HTTPStatus.INTERNAL_SERVER_ERROR))
    return defaults.server_error(request)


def _answer(request: HttpRequest, refusal: Refused) -> HttpResponse:
    if _is_api(request):
        return JsonResponse(refusal.as_json(), status=refusal.status)
    return render(request, "refused.html", {"refusal": refusal}, status=refusal.status)


def _is_api(request: HttpRequest) -> bool:
    return request.path.startswith("/api/")


def _is_htmx(request: HttpRequest) -> bool:
    return bool(request.htmx)  # type: ignore[attr-defined]

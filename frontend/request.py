"""The request as a guarded view gets it."""

from django.http import HttpRequest
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.middleware import HtmxDetails

from handweb.accounts.models import User


class Request(HttpRequest):
    user: User
    htmx: HtmxDetails


def next_url(request: HttpRequest) -> str:
    """Where `next` asks to go afterwards, or an empty string unless that is on this site."""
    url = request.POST.get("next") or request.GET.get("next", "")
    is_ours = url.startswith("/") and url_has_allowed_host_and_scheme(url, None)
    return url if is_ours else ""

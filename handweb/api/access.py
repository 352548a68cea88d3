"""Who is calling, whether they may, and how often."""

from typing import Any

from django.utils import timezone
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from handweb.accounts.keys import count_call, find_key
from handweb.accounts.models import ApiKey


def bearer_secret(request: Request) -> str | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


class KeyAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[ApiKey, ApiKey] | None:
        if (secret := bearer_secret(request)) is None:
            return None
        if key := find_key(secret):
            return key, key
        raise AuthenticationFailed("This API key is unknown, or has been revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class RolePermission(BasePermission):
    message = "This key's role may not do that."

    def has_permission(self, request: Request, view: Any) -> bool:
        if not isinstance(key := request.auth, ApiKey):
            return False
        if not hasattr(view, str(request.method).lower()):
            return True  # The answer will be 405.
        action = view.required_action()
        return action is not None and key.can(action)


class KeyThrottle(BaseThrottle):
    def allow_request(self, request: Request, view: Any) -> bool:
        return not isinstance(request.auth, ApiKey) or count_call(request.auth)

    def wait(self) -> float:
        return 60 - timezone.now().second

"""The one-time link with which the first administrator is created."""

from django.conf import settings
from django.utils.crypto import constant_time_compare

from handweb.accounts.models import User
from handweb.accounts.roles import Role
from handweb.audit.log import record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.vault.secret import keyed_hash


def setup_token() -> str:
    return keyed_hash("setup", settings.SECRET_KEY.encode())[:32]


def setup_link() -> str | None:
    """Return the link, or None once it has been used."""
    if User.objects.exists():
        return None
    return f"{settings.SITE_URL}/setup/{setup_token()}/"


def is_setup_token(token: str) -> bool:
    return constant_time_compare(token, setup_token()) and not User.objects.exists()


def create_first_administrator(token: str, user: User) -> None:
    """Save a user, whose name and password are set, as the site's first administrator."""
    with exclusive():
        if not is_setup_token(token):
            raise Refused("setup_done", "This link has been used. Sign in instead.")
        user.role = Role.ADMIN
        user.save()
        record(user.actor, "user.created", user=user.pk, role=user.role)

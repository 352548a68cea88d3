"""Staff accounts. They are switched off rather than deleted, so the audit log stays readable."""

from http import HTTPStatus
from typing import Any

from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.db.models import Sum
from django.utils import timezone
from django.utils.http import urlsafe_base64_encode

from handweb.accounts.models import ApiKey, User
from handweb.accounts.roles import Role
from handweb.audit.log import COMMAND, SYSTEM, record
from handweb.database import exclusive
from handweb.errors import Refused


def add_user(actor: str, **fields: Any) -> User:
    """Create an account with no password. Its owner chooses one through `password_path`."""
    user = User(**fields)
    user.set_unusable_password()
    with exclusive():
        _save(user)
        record(actor, "user.created", user=user.pk, role=user.role)
    return user


def change_user(user: User, actor: str, **fields: Any) -> User:
    with exclusive():
        user = User.objects.get(pk=user.pk)
        administrators = User.objects.filter(role=Role.ADMIN, is_active=True)
        had_one = administrators.exists()
        changed = [name for name, value in fields.items() if getattr(user, name) != value]
        for name in changed:
            setattr(user, name, fields[name])
        _save(user)
        if had_one and not administrators.exists():
            message = "This is the last administrator. Make someone else an administrator first."
            raise Refused("last_administrator", message)
        if changed:
            shown = {name: fields[name] for name in ("role", "is_active") if name in changed}
            record(actor, "user.changed", user=user.pk, fields=",".join(changed), **shown)
    return user


def _save(user: User) -> None:
    user.clean()  # Puts the name in the Unicode form that signing in looks for.
    if User.objects.filter(username__iexact=user.username).exclude(pk=user.pk).exists():
        raise Refused("username_taken", "Someone already has this user name.")
    user.full_clean()
    user.save()


def password_path(user: User) -> str:
    """The address at which a user sets a password. Setting one, or a reset, ends it."""
    encoded = urlsafe_base64_encode(str(user.pk).encode())
    return f"/staff/password/{encoded}/{default_token_generator.make_token(user)}/"


def reset_password(user: User, actor: str) -> str:
    """End a user's password, sessions and earlier links. Return the path of a new link."""
    if not user.is_active:
        raise Refused("switched_off", "This account is switched off. Switch it on first.")
    with exclusive():
        user.set_unusable_password()  # A new random value each time.
        user.save(update_fields=["password"])
        record(actor, "user.password_reset", user=user.pk)
        clear_sign_in_lockout(user, actor)
    return password_path(user)


def set_password(user: User, password: str) -> None:
    """Save the password that a user chose. The form has judged its strength."""
    user.set_password(password)
    with exclusive():
        user.save(update_fields=["password"])
        record(user.actor, "user.password_set")
        clear_sign_in_lockout(user, user.actor)


def user_named(username: str) -> User:
    if user := User.objects.filter(username__iexact=username).first():
        return user
    names = User.objects.filter(role=Role.ADMIN, is_active=True).values_list("username", flat=True)
    message = f"Nobody has this user name. Administrators: {', '.join(names) or 'none yet'}."
    raise Refused("not_found", message, HTTPStatus.NOT_FOUND)


def locked_usernames() -> set[str]:
    """The names under which signing in is refused just now."""
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    recent = AccessAttempt.objects.filter(attempt_time__gte=since).values("username")
    failures = recent.annotate(failures=Sum("failures_since_start"))
    return {row["username"] for row in failures.filter(failures__gte=settings.AXES_FAILURE_LIMIT)}


def clear_sign_in_lockout(user: User, actor: str) -> None:
    with exclusive():
        if AccessAttempt.objects.filter(username=user.username).delete()[0]:
            record(actor, "user.lockout_cleared", user=user.pk)


def actor_names() -> dict[str, str]:
    """Who is behind each actor of the audit log, which itself holds no names."""
    users = {user.actor: user.username for user in User.objects.order_by("username")}
    keys = {key.actor: f"Key: {key.name}" for key in ApiKey.objects.all()}
    return users | keys | {SYSTEM: "The site itself", COMMAND: "The command line"}

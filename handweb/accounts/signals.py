"""Sign-ins, as the audit log sees them."""

from typing import Any

from django.contrib.auth.signals import user_logged_in, user_logged_out, user_login_failed
from django.dispatch import receiver

from handweb.accounts.models import User
from handweb.audit.log import SYSTEM, record


@receiver(user_logged_in)
def record_sign_in(user: User, **_: Any) -> None:
    record(user.actor, "user.signed_in")


@receiver(user_logged_out)
def record_sign_out(user: User | None, **_: Any) -> None:
    if user:
        record(user.actor, "user.signed_out")


@receiver(user_login_failed)
def record_failed_sign_in(credentials: dict[str, str], **_: Any) -> None:
    user = User.objects.filter(username=credentials.get("username")).first()
    record(SYSTEM, "user.sign_in_failed", user=user and user.pk)

import io
import json
import time
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from axes.models import AccessAttempt
from django.contrib.auth.tokens import default_token_generator
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from handweb.accounts.models import ApiKey, User
from handweb.audit.models import Entry
from tests.site import PASSWORD

NEW = "another long password"


def sign_in(username, password):
    client = Client()
    client.status = client.post(
        "/sign-in/", {"username": username, "password": password}
    ).status_code
    return client


def is_in(client):
    return client.get("/").status_code == 200


def choose_password(link, password=NEW):
    """Whether the link took the password."""
    client = Client()
    page = client.get(urlsplit(link).path, follow=True)
    if not page.context["validlink"]:
        return False
    fields = {"new_password1": password, "new_password2": password}
    return client.post(page.request["PATH_INFO"], fields).status_code == 302


def reset(admin, user):
    return admin.post(f"/staff/{user.pk}/reset/").context["secret"]


def test_a_new_colleague_chooses_a_password_at_a_link_that_works_once(admin):
    link = admin.post("/staff/new/", {"username": "kim", "role": "auditor"}).context["secret"]
    assert not choose_password(link, "password")
    assert choose_password(link)
    assert not choose_password(link, "yet another password")
    assert sign_in("kim", NEW).get("/audit/").status_code == 200


@pytest.mark.parametrize(
    ("username", "role"), [("ADMIN", "operator"), ("a b", "operator"), ("kim", "device")]
)
def test_a_taken_name_a_bad_name_or_a_devices_role_makes_no_account(admin, username, role):
    assert admin.post("/staff/new/", {"username": username, "role": role}).context["form"].errors
    assert User.objects.count() == 1


def test_a_reset_ends_the_password_the_sessions_and_earlier_links(admin, operator):
    first, second = reset(admin, operator.user), reset(admin, operator.user)
    assert not is_in(operator)
    assert not is_in(sign_in("operator", PASSWORD))
    assert not choose_password(first)
    assert choose_password(second)


def test_a_link_lasts_a_day(admin, operator, monkeypatch):
    link, now = reset(admin, operator.user), default_token_generator._now()
    monkeypatch.setattr(default_token_generator, "_now", lambda: now + timedelta(hours=25))
    assert not choose_password(link)


@pytest.mark.parametrize("change", [{"role": "operator", "is_active": "on"}, {"role": "admin"}])
def test_the_last_administrator_stays_one(admin, change):
    page = admin.post(f"/staff/{admin.user.pk}/", {"username": "admin", **change})
    assert "last administrator" in page.text
    assert admin.get("/staff/").status_code == 200

    User.objects.create_user("second", role="admin")
    admin.post(f"/staff/{admin.user.pk}/", {"username": "admin", **change})
    assert admin.get("/staff/").status_code != 200


def test_changing_ones_password_needs_the_old_one_and_ends_other_sessions(operator):
    elsewhere = sign_in("operator", PASSWORD)
    fields = {"new_password1": NEW, "new_password2": NEW}
    assert operator.post("/staff/password/", fields | {"old_password": "x"}).context["form"].errors
    operator.post("/staff/password/", fields | {"old_password": PASSWORD})
    assert is_in(operator)
    assert not is_in(elsewhere)
    assert Entry.objects.filter(action="user.password_set", actor=operator.user.actor).exists()


def lock_out(username):
    for _ in range(5):
        sign_in(username, "wrong")
    assert sign_in(username, PASSWORD).status == 429


def test_an_administrator_sees_a_lockout_and_clears_it(admin, operator):
    lock_out("operator")
    assert "Staff locked out" in admin.get("/").text
    assert "Clear lockout" in admin.get("/staff/").text
    admin.post(f"/staff/{operator.user.pk}/unlock/")
    assert is_in(sign_in("operator", PASSWORD))


def test_a_lockout_ends_by_itself(operator):
    lock_out("operator")
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=16))
    assert is_in(sign_in("operator", PASSWORD))


def test_a_command_lets_a_locked_out_administrator_back_in(admin):
    lock_out("admin")
    with pytest.raises(CommandError, match="Administrators: admin"):
        call_command("resetpassword", "root")
    call_command("resetpassword", "Admin", stdout=(printed := io.StringIO()))
    assert choose_password(printed.getvalue().strip())
    assert is_in(sign_in("admin", NEW))


def test_work_keeps_a_session_alive_and_polling_does_not(operator, monkeypatch):
    start = time.time()

    def at(minutes, **headers):
        monkeypatch.setattr(time, "time", lambda: start + 60 * minutes)
        return operator.get("/jobs/", headers=headers).status_code

    assert [at(0), at(29), at(58), at(80, hx_request="true")] == [200] * 4
    assert at(89) == 302
    assert "signed out" in operator.get("/sign-in/").text


def test_a_key_is_shown_once_and_works_until_revoked(admin):
    secret = admin.post("/staff/keys/", {"name": "Door", "role": "operator"}).context["secret"]
    caller = Client(headers={"Authorization": f"Bearer {secret}"})
    assert caller.get("/api/v1/subjects/").status_code == 200
    assert secret not in admin.get("/staff/keys/").text
    assert secret not in str(ApiKey.objects.values_list().get())
    admin.post(f"/staff/keys/{ApiKey.objects.get().pk}/revoke/")
    assert caller.get("/api/v1/subjects/").status_code == 401


def test_the_reference_shows_every_call_of_the_schema(auditor):
    paths = json.loads(auditor.get("/staff/api/openapi.json").getvalue())["paths"]
    first = auditor.get("/staff/api/")
    assert "<code>no_match</code>" in first.text
    pages = "".join(auditor.get("/staff/api/", {"group": g}).text for g in first.context["groups"])
    assert pages.count("</span> /api/v1/") == sum(map(len, paths.values()))
    assert "hands[].samples[].visit" in pages

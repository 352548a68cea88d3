import pytest
from django.test import Client

from handweb.accounts.models import User
from handweb.accounts.setup import setup_token
from tests.frontend.fragments import read, text_of
from tests.site import PASSWORD

pytestmark = pytest.mark.usefixtures("site")


def sign_in(client, password=PASSWORD, **fields):
    return client.post("/sign-in/", {"username": "operator", "password": password, **fields})


def test_an_empty_site_points_to_the_demo_and_keeps_its_setup_link_to_itself(client):
    page = client.get("/sign-in/")
    assert "make demo" in page.text
    assert setup_token() not in page.text


def test_the_setup_link_makes_one_administrator_and_then_stops_working(client):
    link = f"/setup/{setup_token()}/"
    passwords = {"password1": PASSWORD, "password2": PASSWORD}
    client.post(link, {"username": "first", **passwords})
    assert client.get("/enrol/conflicts/").status_code == 200
    assert Client().post(link, {"username": "second", **passwords}).url == "/sign-in/"
    assert list(User.objects.values_list("username", "role")) == [("first", "admin")]


@pytest.mark.parametrize(("right_link", "password"), [(False, PASSWORD), (True, "password")])
def test_a_wrong_link_or_a_weak_password_makes_nobody(client, right_link, password):
    fields = {"username": "first", "password1": password, "password2": password}
    client.post(f"/setup/{setup_token() if right_link else 'é' * 32}/", fields)
    assert not User.objects.exists()


def test_signing_in_leads_on_but_never_to_another_site(client, operator):
    assert sign_in(client, next="/verify/").url == "/verify/"
    assert sign_in(client, next="https://elsewhere.invalid/").url == "/"


def test_five_wrong_passwords_lock_out_the_right_one(client, operator):
    assert "user name or password is wrong" in text_of(sign_in(client, "wrong"))
    for _ in range(4):
        sign_in(client, "wrong")
    assert "locked for 15 minutes" in text_of(sign_in(client))
    assert client.get("/verify/").status_code == 302


def test_signing_out_ends_the_session(operator):
    operator.post("/sign-out/")
    assert operator.get("/verify/").url == "/sign-in/?next=/verify/"


def test_one_click_entry_exists_in_the_demo_alone(client, settings):
    assert client.post("/sign-in/demo/", {"role": "admin"}).status_code == 404
    assert "Enter as" not in read(client, "signin:login")
    settings.DEMO = True
    assert client.post("/sign-in/demo/", {"role": "device"}).status_code == 404
    assert client.post("/sign-in/demo/", {"role": "auditor", "next": "//elsewhere"}).url == "/"
    assert client.get("/jobs/").status_code == 200
    assert client.get("/verify/").status_code == 403

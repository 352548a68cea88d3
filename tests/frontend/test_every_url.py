"""Every page and call, as every role and as nobody."""

import pytest
from django.http import HttpResponse
from django.test import Client
from django.urls import path
from rest_framework.test import APIClient

from handweb.accounts.roles import ALLOWED
from handweb.api.remote_station import StationCalls
from tests.frontend.routes import API, routes
from tests.site import signed_in

PUBLIC = {
    *["/healthz", "/sign-in/", "/sign-in/demo/", "/sign-out/", "/setup/<str:token>/"],
    "/staff/password/<uidb64>/<token>/",
}
ANY_KEY = f"{API}schema/"
# Stated here a second time, so that a view given the wrong action fails a test.
FOR_ALL_STAFF = {"", "jobs", "attention", "notices", "staff", "privacy"}
AREAS_OF = {
    "device": {"verify", "identify", "attempts"},
    "operator": {
        *FOR_ALL_STAFF,
        *["subjects", "groups", "enrol", "enrolments", "verify", "identify", "attempts", "scans"],
        *["stations", "studies", "study-participants", "models"],
    },
    "auditor": {
        *FOR_ALL_STAFF,
        *["models", "model-versions", "model-comparisons", "model-activations", "deciding"],
        *["evaluations", "datasets", "operations-reports"],
        *["audit", "audit-verifications", "receipts"],
    },
}
OPEN_TO_ALL_STAFF_THERE = {
    *["/staff/password/", "/staff/api/", "/staff/api/openapi.json"],
    *["/privacy/notice/", "/privacy/notice/<int:version>/"],
}


def is_for_stations(route):
    return issubclass(getattr(route.view, "cls", object), StationCalls)


def guarded(api):
    """Each route and method that a role's rule guards."""
    return [
        (route, method)
        for route in routes()
        if route.is_api == api and route.template not in {*PUBLIC, API, ANY_KEY}
        for method in route.methods
        if not is_for_stations(route)
    ]


def ask(client, route, method):
    answer = getattr(client, method)(route.to_nothing())
    answer.close()
    assert "no-store" in answer["Cache-Control"], route.template
    assert "default-src 'self'" in answer["Content-Security-Policy"], route.template
    assert "unsafe" not in answer["Content-Security-Policy"], route.template
    return answer


def test_every_view_has_a_rule_and_only_the_way_in_is_public():
    everything = guarded(api=False) + guarded(api=True)
    assert len(everything) > 300
    assert [(r.template, method) for r, method in everything if r.rule(method) is None] == []
    assert {r.template for r in routes() if getattr(r.view, "is_public", False)} == PUBLIC


@pytest.mark.parametrize("role", AREAS_OF)
def test_a_role_stays_within_its_areas(role):
    everything = guarded(api=True) + ([] if role == "device" else guarded(api=False))
    opened = {route for route, method in everything if role in ALLOWED[route.rule(method)]}
    assert {route.area for route in opened} <= AREAS_OF[role]
    for_administrators = {"staff"} | ({"privacy"} if role == "operator" else set())
    assert {r.template for r in opened if r.area in for_administrators} <= OPEN_TO_ALL_STAFF_THERE


def test_nobody_is_sent_to_sign_in_by_every_page(site):
    for route, method in guarded(api=False):
        answer = ask(Client(), route, method)
        assert answer.status_code == 302, route.template
        assert answer["Location"].startswith("/sign-in/?next="), route.template


def test_no_call_answers_without_a_key_even_to_a_signed_in_administrator(admin):
    for route in routes():
        for method in route.methods if route.is_api and route.template != API else ():
            assert ask(admin, route, method).status_code == 401, (method, route.template)


@pytest.mark.parametrize("role", ["admin", "operator", "auditor"])
def test_pages_open_to_the_roles_in_the_table_and_no_others(role, held_jobs):
    client = signed_in(role)
    for route, method in guarded(api=False):
        status = ask(client, route, method).status_code
        assert (status == 403) == (role not in ALLOWED[route.rule(method)]), (
            method,
            route.template,
        )


@pytest.mark.parametrize("role", ["admin", "operator", "auditor", "device"])
def test_calls_open_to_the_roles_in_the_table_and_no_others(role, api, held_jobs):
    client = api(role)
    for route, method in guarded(api=True):
        status = ask(client, route, method).status_code
        assert status != 401
        assert (status == 403) == (role not in ALLOWED[route.rule(method)]), (
            method,
            route.template,
        )
    for route in filter(is_for_stations, routes()):
        assert {ask(client, route, method).status_code for method in route.methods} == {401}
    assert client.get(ANY_KEY).status_code == 200


def test_a_key_opens_no_page(api):
    assert api("admin").get("/subjects/").status_code == 302
    assert APIClient().get(f"{API}subjects/").status_code == 401


urlpatterns = [path("forgotten/", lambda request: HttpResponse("A secret"))]


def test_a_view_without_a_rule_is_closed_even_to_an_administrator(admin, settings):
    settings.ROOT_URLCONF = __name__
    assert [(route.template, route.rule("get")) for route in routes()] == [("/forgotten/", None)]
    assert admin.get("/forgotten/").status_code == 403

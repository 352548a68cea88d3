import re

import pytest
from pytest_django.asserts import assertContains, assertNotContains

from handweb.capture.models import Station
from handweb.capture.station_setup import find_station, note_seen, pair


def test_an_empty_list_says_what_to_do(admin, operator):
    assertContains(admin.get("/stations/"), "Add a scanner below")
    assertNotContains(operator.get("/stations/"), "Find scanners")


@pytest.mark.needs("libsane")
def test_an_administrator_finds_names_and_checks_a_scanner(admin, glass):
    assertContains(admin.post("/stations/search/", follow=True), "/stations/new/?device=pnm%3A0")
    assertContains(admin.get("/stations/new/?device=pnm%3A0"), 'value="pnm:0"')
    settings = {"name": "<Desk>", "device": "pnm:0", "dpi": 100, "options": glass.options}
    address = admin.post("/stations/new/", settings).url
    page = admin.post(f"{address}check/", follow=True)
    assertContains(page, "The glass is clean")
    assertContains(page, "216 × 279 mm")
    assertNotContains(page, "<Desk>")
    assert admin.get(f"{address}check/picture/")["Content-Type"] == "image/jpeg"
    assertContains(admin.get("/stations/"), "Passed")


def test_a_check_shows_its_progress_and_can_be_cancelled(operator, station, held_jobs):
    address = f"/stations/{station.pk}/"
    operator.post(f"{address}check/")
    assertContains(operator.get(f"{address}check/progress/"), "Starting the scanner")
    operator.post(f"{address}check/cancel/")
    held_jobs()
    assert operator.get(f"{address}check/progress/")["HX-Refresh"] == "true"
    assertNotContains(operator.get(address), "Checked")


def test_a_station_is_renamed_put_out_of_use_and_removed(admin, station):
    address = f"/stations/{station.pk}/"
    settings = {"name": "Spare", "device": "pnm:0", "dpi": 150}
    assertContains(admin.post(f"{address}edit/", settings | {"dpi": 5}), "greater than or equal")
    assertContains(admin.post(f"{address}edit/", settings, follow=True), "Out of use")
    assertContains(admin.post(f"{address}remove/", follow=True), "Spare was removed")


def test_pairing_shows_a_command_and_moves_on_once_the_station_calls(admin):
    address = admin.post("/stations/new/remote/", {"name": "Annexe", "dpi": 150}).url
    assertContains(admin.get(address), "Not paired")
    code = re.search(r"handweb station \S+ (\w+)<", admin.post(f"{address}pair/").text)[1]
    assert admin.get(f"{address}paired/").status_code == 204
    note_seen(find_station(pair(find_station(code), "pnm:0", "PNM")))
    assert admin.get(f"{address}paired/")["HX-Redirect"] == address
    assertContains(admin.get(address), "Online")


def test_an_operator_changes_no_station_and_an_auditor_sees_none(operator, auditor, station):
    for path in ("search/", "new/", *(f"{station.pk}/{to}/" for to in ("edit", "pair", "remove"))):
        assert operator.post(f"/stations/{path}").status_code == 403
    assert auditor.get(f"/stations/{station.pk}/").status_code == 403
    assert Station.objects.count() == 1

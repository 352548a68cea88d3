from datetime import timedelta

import pytest
from django.utils import timezone
from rest_framework.test import APIClient

from handweb.capture.models import Scan, Station
from handweb.capture.station_setup import add_station, new_pairing_code
from handweb.recognition.attempts import start_verification
from tests.site import ACTOR, hand_file

SCANNER = {"device": "genesys:libusb:001:004", "model": "Canon LiDE 220"}


def bearing(secret):
    return APIClient(headers={"Authorization": f"Bearer {secret}"})


def paired(name):
    station = add_station(ACTOR, name=name, kind="remote")
    answer = bearing(new_pairing_code(station, ACTOR)).post("/api/v1/station/pair/", SCANNER)
    client = bearing(answer.data["key"])
    assert client.post("/api/v1/station/claim/").status_code == 204
    client.station = Station.objects.get(pk=station.pk)
    return client


@pytest.fixture
def remote(site):
    return paired("Annexe")


@pytest.fixture
def attempt(remote, enrol):
    return start_verification(enrol(1), remote.station, ACTOR)


def claimed(remote):
    return f"/api/v1/station-scans/{remote.post('/api/v1/station/claim/').data['scan']}"


@pytest.mark.needs("libsane")
def test_an_administrator_finds_adds_checks_renames_and_removes_a_station(api, glass):
    admin = api("admin")
    assert admin.post("/api/v1/stations/search/").status_code == 202
    device = admin.get("/api/v1/stations/found/").data[0]["device"]
    new = {"name": "Desk", "kind": "local", "device": device, "dpi": 100, "options": glass.options}
    address = f"/api/v1/stations/{admin.post('/api/v1/stations/', new).data['id']}/"
    assert api("operator").post(f"{address}check/").data["check_result"]["findings"] == {}
    assert api("operator").patch(address, {"name": "Mine"}).status_code == 403
    assert admin.patch(address, {"name": "Desk", "dpi": 200}).data["dpi"] == 200
    assert admin.post(f"{address}pairing-code/").data["problem"] == "not_remote"
    assert admin.delete(address).status_code == 204
    assert not Station.objects.exists()


def test_a_virtual_station_cannot_be_added_to_a_real_site(api):
    assert api().post("/api/v1/stations/", {"name": "V", "kind": "virtual"}).status_code == 400


def test_a_remote_station_claims_a_scan_and_delivers_it(remote, attempt):
    scan = claimed(remote)
    assert remote.post(f"{scan}/progress/", {"progress": 0.5}).status_code == 204
    assert Scan.objects.get(pk=attempt.scan.pk).progress == 0.5
    assert remote.post(f"{scan}/image/", {"image": hand_file(1, 20), "dpi": 100}).status_code == 204
    assert remote.post(f"{scan}/image/", {"image": hand_file(2, 20), "dpi": 100}).status_code == 409
    attempt.refresh_from_db()
    assert (attempt.decision, attempt.station) == ("match", remote.station)


def test_a_remote_fault_reaches_the_attempt_with_its_advice(remote, attempt):
    remote.post(f"{claimed(remote)}/fault/", {"fault": "cover_open"})
    attempt.refresh_from_db()
    assert (attempt.decision, attempt.problem) == ("retry", "cover_open")
    assert "cover is open" in attempt.advice


@pytest.mark.parametrize("number", ["nan", "inf", "-1"])
def test_a_number_that_is_no_share_or_resolution_is_refused(remote, attempt, number):
    scan = claimed(remote)
    assert remote.post(f"{scan}/progress/", {"progress": number}).status_code == 400
    image = {"image": hand_file(1, 20), "dpi": number}
    assert remote.post(f"{scan}/image/", image).status_code == 400


def test_a_station_that_has_not_called_lately_is_offline_at_once(remote, enrol):
    remote.station.seen_at -= timedelta(seconds=11)
    (attempt := start_verification(enrol(1), remote.station, ACTOR)).refresh_from_db()
    assert attempt.problem == "station_offline"


def test_a_stations_key_opens_nothing_but_its_own_claimed_scans(remote, attempt, api):
    other, scan = paired("Elsewhere"), f"/api/v1/station-scans/{attempt.scan.pk}"
    assert other.post("/api/v1/station/claim/").status_code == 204
    assert remote.post(f"{scan}/progress/", {"progress": 0}).status_code == 404
    claimed(remote)
    assert other.post(f"{scan}/fault/", {"fault": "jammed"}).status_code == 404
    assert remote.post("/api/v1/station/pair/", SCANNER).status_code == 403
    for path in ("stations/", "subjects/", "attempts/", f"scans/{attempt.scan.pk}/", "schema/"):
        assert remote.get(f"/api/v1/{path}").status_code == 401
    assert remote.post("/api/v1/identify/", {"image": hand_file(1, 20)}).status_code == 401
    assert api("admin").post("/api/v1/station/claim/").status_code == 401


def test_a_pairing_code_works_once_only_to_pair_and_cuts_off_the_old_key(remote, api):
    answer = api("admin").post(f"/api/v1/stations/{remote.station.pk}/pairing-code/")
    code = bearing(answer.data["code"])
    assert remote.post("/api/v1/station/claim/").status_code == 401
    assert code.post("/api/v1/station/claim/").status_code == 403
    assert code.post("/api/v1/station/pair/", SCANNER).status_code == 201
    assert code.post("/api/v1/station/pair/", SCANNER).status_code == 401


def test_a_pairing_code_runs_out(remote):
    code = bearing(new_pairing_code(remote.station, ACTOR))
    Station.objects.update(pair_by=timezone.now())
    assert code.post("/api/v1/station/pair/", SCANNER).status_code == 401

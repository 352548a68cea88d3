"""What holds for every call: errors, pages, limits and retries."""

import pytest

from handweb.accounts.keys import revoke_key
from handweb.api.models import RememberedCall
from handweb.recognition.models import Attempt
from handweb.subjects.models import Subject
from tests.site import ACTOR, hand_file

SUBJECTS = "/api/v1/subjects/"


@pytest.mark.parametrize(
    ("method", "address", "options", "status", "problem"),
    [
        ("get", "/api/v1/nowhere/", {}, 404, "not_found"),
        ("get", f"{SUBJECTS}nobody/", {}, 404, "not_found"),
        ("get", f"{SUBJECTS}a%00b/", {}, 400, "invalid"),
        ("get", "/api/v1/attempts/not-an-id/", {}, 404, "not_found"),
        ("get", "/api/v1/attempts/?since=yesterday", {}, 400, "invalid"),
        ("put", SUBJECTS, {}, 405, "method_not_allowed"),
        ("post", SUBJECTS, {"data": "{", "content_type": "application/json"}, 400, "parse_error"),
        ("post", SUBJECTS, {"data": [], "format": "json"}, 400, "invalid"),
        ("post", SUBJECTS, {"data": {"code": "a/b"}}, 400, "invalid"),
        ("post", SUBJECTS, {"data": {"code": "taken"}}, 409, "code_taken"),
        ("post", SUBJECTS, {"CONTENT_LENGTH": str(2**30)}, 413, "too_large"),
        ("post", "/api/v1/verify/", {"data": {"subject": "TAKEN"}}, 400, "invalid"),
        ("post", "/api/v1/verify/", {"data": {"a": 1}, "format": "json"}, 415, None),
    ],
)
def test_every_error_has_one_shape(api, new_subject, method, address, options, status, problem):
    new_subject("TAKEN")
    answer = getattr(api(), method)(address, **options)
    assert answer.status_code == status
    assert set(answer.json()) == {"problem", "message", "details"}
    assert answer.json()["problem"] == (problem or "unsupported_media_type")


@pytest.mark.parametrize("dpi", ["nan", "inf", "0", "-5", "1e9", "many"])
def test_a_senseless_resolution_is_refused(api, dpi):
    answer = api().post("/api/v1/identify/", {"image": hand_file(1, 0), "dpi": dpi})
    assert answer.status_code == 400


def test_a_revoked_key_is_nobody(api):
    client = api()
    revoke_key(client.key, ACTOR)
    assert client.get(SUBJECTS).status_code == 401


def test_a_key_past_its_limit_is_told_when_to_come_back(api):
    client = api(calls_per_minute=2)
    # Five calls span two minutes at most, which allow four.
    refused = [a for a in (client.get(SUBJECTS) for _ in range(5)) if a.status_code == 429]
    assert 1 <= len(refused) <= 3
    assert 1 <= int(refused[0]["Retry-After"]) <= 60


def test_pages_cover_a_filtered_list_once(api, new_subject, django_assert_max_num_queries):
    for number in range(7):
        new_subject(f"{number:03}", last_name="Oak" if number else "Elm")
    client, address, codes = api(), f"{SUBJECTS}?search=oak&page_size=4", []
    while address:
        with django_assert_max_num_queries(8):  # Two are SQLite pragmas.
            page = client.get(address).json()
        codes += [subject["code"] for subject in page["results"]]
        address = page["next"]
    assert codes == ["001", "002", "003", "004", "005", "006"]


def test_a_retried_verification_gets_its_first_answer_and_is_no_replay(api, enrol):
    enrol(1, code="A")
    client = api("device")

    def send(placement):
        data = {"subject": "A", "image": hand_file(1, placement)}
        return client.post("/api/v1/verify/", data, headers={"Idempotency-Key": "door-1"})

    first, second = send(10), send(10)
    assert first.json()["decision"] == "match"
    assert (second.json(), second["Location"]) == (first.json(), first["Location"])
    assert Attempt.objects.count() == 1
    assert send(11).json()["problem"] == "idempotency_key_reused"


def test_a_refused_call_does_not_use_up_its_key(api, new_subject):
    client = api()
    call = {"data": {"signed_by": "Self"}, "headers": {"Idempotency-Key": "1"}}
    assert client.post(f"{SUBJECTS}A/consent/", **call).status_code == 404
    new_subject("A", consent=False)
    assert client.post(f"{SUBJECTS}A/consent/", **call).status_code == 201


def test_a_late_retry_neither_shows_nor_brings_back_an_erased_subject(api):
    client = api()
    call = {"data": {"code": "A", "last_name": "Oak"}, "headers": {"Idempotency-Key": "1"}}
    client.post(SUBJECTS, **call)
    erasure = {"headers": {"Idempotency-Key": "2"}}
    assert [client.delete(f"{SUBJECTS}A/", **erasure).status_code for _ in "12"] == [204, 204]
    assert client.post(SUBJECTS, **call).status_code == 410
    assert not Subject.objects.exists()
    assert RememberedCall.objects.filter(status=201, sealed_answer=b"").exists()

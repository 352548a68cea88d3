"""What holds for every call: errors, pages, limits and retries."""

from itertools import islice

import pytest

from handweb.accounts.keys import revoke_key
from handweb.api.models import RememberedCall
from handweb.recognition.models import Attempt
from handweb.studies.models import Participant
from handweb.subjects.models import Subject
from tests.handweb.evaluations.helpers import evaluate, new_dataset
from tests.handweb.studies.collecting import plan
from tests.site import ACTOR, hand_file

SUBJECTS = "/api/v1/subjects/"
JSON = "application/json"


@pytest.mark.parametrize(
    ("method", "address", "options", "status", "problem"),
    [
        ("get", "/api/v1/nowhere/", {}, 404, "not_found"),
        ("get", f"{SUBJECTS}nobody/", {}, 404, "not_found"),
        ("get", f"{SUBJECTS}a%00b/", {}, 400, "invalid"),
        ("get", "/api/v1/attempts/not-an-id/", {}, 404, "not_found"),
        ("get", "/api/v1/attempts/?since=yesterday", {}, 400, "invalid"),
        ("get", "/api/v1/evaluations/?cursor=cD1hYmM=", {}, 404, "not_found"),
        ("patch", f"{SUBJECTS}TAKEN/", {"data": {"suspended": True}}, 400, "invalid"),
        ("patch", f"{SUBJECTS}TAKEN/", {"data": {"locked_out_until": ""}}, 400, "invalid"),
        ("patch", "/api/v1/settings/", {"data": {"method": "geometry"}}, 400, "invalid"),
        ("post", SUBJECTS, {"data": "[" * 10**5, "content_type": JSON}, 400, "parse_error"),
        ("put", SUBJECTS, {}, 405, "method_not_allowed"),
        ("post", SUBJECTS, {"data": "{", "content_type": JSON}, 400, "parse_error"),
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


@pytest.mark.parametrize(("query", "data"), [("", {"groups": "Staff"}), ("?group=Staff", {})])
def test_a_misplaced_group_does_not_widen_a_search_to_everyone(api, query, data):
    answer = api().post(f"/api/v1/identify/{query}", {"image": hand_file(1, 0), **data})
    assert answer.json()["details"][0]["problem"] == "unknown_field"
    assert not Attempt.objects.exists()


def test_a_download_can_be_asked_for_by_its_own_type(api):
    answer = api().get("/api/v1/audit/export/", headers={"Accept": "text/csv"})
    assert (answer.status_code, answer["Content-Type"]) == (200, "text/csv")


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


def walk(client, address, link="next"):
    """Each page from this one on."""
    while address:
        yield (page := client.get(address).json())
        address = page[link]


def test_lists_that_are_worked_out_whole_come_in_pages_too(api):
    client, (study, _), dataset = api(), plan(people=5), new_dataset()
    evaluation = evaluate(f"dataset:{dataset.pk}", methods=["knn"])
    lengths = {
        f"/api/v1/studies/{study.pk}/worklist/": 5,
        f"/api/v1/datasets/{dataset.pk}/labels/": 6,
        f"/api/v1/evaluations/{evaluation.pk}/names/": 9,
    }
    for address, length in lengths.items():
        [whole] = walk(client, address)
        pages = list(walk(client, f"{address}?page_size=2"))
        assert len(whole["results"]) == length
        assert [page["results"] for page in pages] == [
            whole["results"][start : start + 2] for start in range(0, length, 2)
        ]
        assert list(walk(client, pages[-1]["previous"], "previous")) == pages[-2::-1]
        assert client.get(f"{address}?cursor=x").status_code == 404


def test_pages_reach_the_end_of_a_long_roster(api):
    study, _ = plan(people=0)
    subjects = Subject.objects.bulk_create(Subject(code=f"{n:04}") for n in range(1300))
    Participant.objects.bulk_create(Participant(study=study, subject=each) for each in subjects)
    pages = islice(walk(api(), f"/api/v1/studies/{study.pk}/worklist/?page_size=600"), 4)
    assert [page["results"][0]["subject"] for page in pages] == ["0000", "0600", "1200"]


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


def test_refused_images_do_not_use_up_their_key(api, new_subject):
    new_subject("A")
    client = api()
    for spread, status in ((0, 422), (1, 201)):
        images = {"images": [hand_file(1, n, spread=spread) for n in range(3)]}
        answer = client.post(f"{SUBJECTS}A/enrol/", images, headers={"Idempotency-Key": "1"})
        assert answer.status_code == status


def test_a_late_retry_neither_shows_nor_brings_back_an_erased_subject(api):
    client = api()
    call = {"data": {"code": "A", "last_name": "Oak"}, "headers": {"Idempotency-Key": "1"}}
    client.post(SUBJECTS, **call)
    erasure = {"headers": {"Idempotency-Key": "2"}}
    first, again = (client.delete(f"{SUBJECTS}A/", **erasure) for _ in "12")
    assert (again.status_code, again["Erasure-Receipt"]) == (204, first["Erasure-Receipt"])
    assert client.post(SUBJECTS, **call).status_code == 410
    assert not Subject.objects.exists()
    assert RememberedCall.objects.filter(status=201, sealed_answer=b"").exists()


@pytest.mark.parametrize(
    ("collection", "fields", "key", "change"),
    [
        ("subjects", {"code": "P1"}, "code", {"first_name": "Ana"}),
        ("studies", {"name": "Pilot"}, "id", {"name": "Main"}),
        ("users", {"username": "ana", "role": "operator"}, "id", {"role": "auditor"}),
        ("stations", {"name": "Desk", "kind": "remote"}, "id", {"name": "Door"}),
        ("settings", None, None, {"threshold": 45}),
    ],
)
def test_what_was_fetched_can_be_changed_and_sent_back(api, collection, fields, key, change):
    client, address = api(), f"/api/v1/{collection}/"
    if fields:
        address += f"{client.post(address, fields, format='json').json()[key]}/"
    changed = client.get(address).json() | change
    answer = client.patch(address, changed, format="json")
    assert (answer.status_code, answer.json()) == (200, changed)

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from rest_framework.test import APIClient

from handweb.api.manage import MAX_CODES
from handweb.subjects.models import Subject

API = "/api/v1/"


@pytest.fixture
def call(api):
    """`call("post", "groups/", 201, name="Lab")` checks the status, and returns the data."""
    client = api("admin")

    def send(method, address, status=200, /, **data):
        options = {} if method == "get" else {"format": "json"}
        answer = getattr(client, method)(API + address, data, **options)
        assert answer.status_code == status, answer.getvalue()
        return answer.json() if hasattr(answer, "data") and answer.data else answer.getvalue()

    return send


def test_groups_are_made_filled_exported_and_deleted(call, new_subject):
    new_subject("a"), new_subject("B"), new_subject("C")
    group = call("post", "groups/", 201, name="Lab")["id"]
    assert call("post", "groups/", 409, name="lab")["problem"] == "name_taken"
    call("put", f"groups/{group}/", name="Team")
    change = {"change": "add_to_group", "group": "Team"}
    assert (
        "code X"
        in call("post", "subject-list/change/", 404, subjects=["C", "X"], **change)["message"]
    )
    assert call("post", "subject-list/change/", subjects=["A", "B"], **change) == {"changed": 2}
    assert call("get", "subject-list/export/csv/", group="Team").count(b",Team,") == 2
    call("delete", f"groups/{group}/", 204)
    call("get", "subject-list/export/csv/", 400, group="Team")


def test_subjects_are_exported_withdrawn_and_erased_with_receipts(call, new_subject):
    for code in "ABC":
        new_subject(code)
    assert call("get", "subjects/A/export/").startswith(b"PK")
    assert call("post", "subjects/A/withdraw/")["removed"]["Records of consent"] == 1
    call("post", "subject-list/erase/", 202, subjects=["B"])
    call("post", "retention/", 202)
    assert [r["reason"] for r in call("get", "receipts/")["results"]] == ["request", "withdrawal"]
    assert Subject.objects.get().code == "C"


def test_staff_and_keys_are_managed(call):
    user = call("post", "users/", 201, username="kim", role="admin")
    assert APIClient().get(user["password_link"], follow=True).context["validlink"]
    address = f"users/{user['id']}/"
    assert call("patch", address, 409, is_active=False)["problem"] == "last_administrator"
    assert call("post", f"{address}reset-password/")["password_link"] != user["password_link"]
    assert "password_link" not in call("post", f"{address}clear-lockout/")

    key = call("post", "keys/", 201, name="Door", role="device")
    assert key["key"] not in json.dumps(call("get", "keys/"))
    assert call("post", f"keys/{key['id']}/revoke/")["revoked_at"]


@pytest.mark.parametrize("encoding", ["json", "multipart"])
def test_a_new_account_can_sign_in_unless_the_call_says_otherwise(api, encoding):
    def is_active(**fields):
        answer = api().post(f"{API}users/", {"role": "operator", **fields}, format=encoding)
        return answer.json()["is_active"]

    assert is_active(username="kim")
    assert not is_active(username="lee", is_active=False)


def test_codes_in_another_case_cost_no_query_each(call, new_subject):
    codes = [new_subject(f"P{number}").code.lower() for number in range(12)]

    def queries(chosen):
        with CaptureQueriesContext(connection) as captured:
            answer = call("post", "subject-list/change/", subjects=chosen, change="suspend")
        assert answer == {"changed": len(chosen)}
        return len(captured)

    assert queries(codes[:2]) == queries(codes[2:])


def test_the_most_codes_that_a_call_takes_are_all_looked_up(call):
    Subject.objects.bulk_create(Subject(code=f"É{number}P") for number in range(MAX_CODES))
    codes = [f"É{number}p" for number in range(MAX_CODES)]
    assert call("post", "subject-list/change/", subjects=codes, change="reinstate") == {
        "changed": 0
    }


def test_earlier_consents_are_for_administrators_as_on_the_page(api, new_subject):
    address = f"{API}subjects/{new_subject().code}/consents/"
    assert api("operator").get(address).status_code == 403
    assert [consent["signed_by"] for consent in api().get(address).json()] == ["the subject"]


def test_settings_are_read_costed_and_changed(call, enrol):
    enrol(1)
    assert call("get", "settings/threshold-cost/", threshold=30)["false_match_rate"] == 0.001
    refused = call("patch", "settings/", 400, threshold=50, method="svm")
    assert [detail["field"] for detail in refused["details"]] == ["method"]
    assert call("patch", "settings/", threshold=45)["threshold"] == 45
    assert call("patch", "settings/", 409, keep_images=False)["problem"] == "confirm"
    assert not call("patch", "settings/", keep_images=False, confirm=True)["keep_images"]
    changes = call("get", "setting-changes/")["results"]
    assert [change["setting"] for change in changes] == ["keep_images", "threshold"]


@pytest.mark.parametrize("threshold", ["nan", "inf", 19.9, 101, "x"])
def test_a_threshold_out_of_range_is_refused_everywhere(call, new_subject, threshold):
    call("patch", "settings/", 400, threshold=threshold)
    call("patch", f"subjects/{new_subject().code}/", 400, threshold=threshold)
    call("get", "settings/threshold-cost/", 400, threshold=threshold)


def test_notices_are_published_in_versions(call):
    assert call("get", "notices/")["results"][0]["version"] == 1
    words = {"organisation": "A lab", "purpose": "A door.", "contact": "Us"}
    call("post", "notices/", 400, term_months=0, **words)
    assert call("post", "notices/", 201, term_months=12, **words)["version"] == 2
    assert call("get", "notices/1/")["term_months"] == 36


def test_the_log_is_filtered_and_verified(call, api, new_subject):
    subject = new_subject()
    entries = call("get", "audit/", subject=subject.pk)["results"]
    assert [entry["action"] for entry in entries] == ["consent.recorded", "subject.registered"]
    checkpoint = SimpleUploadedFile("checkpoint.json", call("get", "audit/checkpoint/"))
    started = api("auditor").post(f"{API}audit-verifications/", {"checkpoint": checkpoint}).json()
    assert call("get", f"audit-verifications/{started['id']}/")["intact"] is True
    assert "notice" in [concern["kind"] for concern in call("get", "attention/")]

import json

import pytest

from tests.handweb.evaluations.helpers import archive, described, next_week


def test_an_administrator_registers_data_and_an_auditor_evaluates_and_exports_it(api):
    admin, auditor = api("admin"), api("auditor")
    assert auditor.post("/api/v1/datasets/", described(content=archive())).status_code == 403
    dataset = admin.post("/api/v1/datasets/", described(content=archive())).json()
    address = f"/api/v1/datasets/{dataset['id']}/"
    assert admin.get(f"{address}labels/").json()["results"][0]["subject"] == "Alder"
    assert admin.post(f"{address}retention/", {"keep_until": next_week()}).status_code == 200

    asked = {"source": f"dataset:{dataset['id']}", "methods": ["knn"], "genuine_prior": 0.9}
    preview = auditor.post("/api/v1/evaluations/preview/", asked, format="json").json()
    assert preview["reading"].startswith("6 images of 3 people")
    started = auditor.post("/api/v1/evaluations/", asked, format="json")
    assert started.status_code == 202
    evaluation = started["Location"]
    report = json.loads(auditor.get(f"{evaluation}export/json/").getvalue())
    assert report["settings"]["genuine_prior"] == 0.9
    assert auditor.post(f"{evaluation}rerun/").json()["checksum"] == report["checksums"]["figures"]
    assert auditor.post(f"{evaluation}resume/").json()["problem"] == "not_stopped"
    for private in (f"{evaluation}names/", f"{address}labels/"):
        assert (auditor.get(private).status_code, admin.get(private).status_code) == (403, 200)

    assert admin.delete(address).status_code == 204
    assert auditor.post(f"{evaluation}rerun/").json()["problem"] == "data_gone"
    assert auditor.delete(evaluation).status_code == 403
    assert admin.delete(evaluation).status_code == 204


@pytest.mark.parametrize(
    ("asked", "status"),
    [
        ({}, 422),
        ({"source": "dataset:9"}, 422),
        ({"version": 9}, 404),
        ({"methods": ["magic"]}, 400),
        ({"as_deployed": True, "preset": "karlovcec"}, 400),
    ],
)
def test_an_evaluation_that_cannot_run_is_refused(api, asked, status):
    assert api("auditor").post("/api/v1/evaluations/", asked, format="json").status_code == status


def test_an_operations_report_is_made_and_exported(api):
    auditor, days = api("auditor"), {"first_day": "2020-01-01", "last_day": "2020-01-31"}
    made = auditor.post("/api/v1/operations-reports/", days).json()
    export = auditor.get(f"/api/v1/operations-reports/{made['id']}/export/json/")
    assert json.loads(export.getvalue())["total"] == made["content"]["total"]

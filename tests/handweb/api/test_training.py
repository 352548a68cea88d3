from tests.site import DPI, hand_file
from tests.training import retrained

QUICK = {"starts": 1, "epochs": 100}


def test_an_administrator_retrains_activates_chooses_and_rolls_back(api, enrol):
    subject, _ = enrol(0), enrol(1)
    admin = api()
    started = admin.post("/api/v1/model-versions/", QUICK, format="json")
    assert started.status_code == 202
    number = started.json()["number"]
    version = admin.get(f"/api/v1/model-versions/{number}/").json()
    assert (version["state"], len(version["results"])) == ("ready", 12)
    members = admin.get(f"/api/v1/model-versions/{number}/members/").json()["results"]
    assert [member["subject"] for member in members] == ["P001", "P002"]

    pair = {"first": None, "second": number}
    comparison = admin.post("/api/v1/model-comparisons/", pair, format="json").json()
    assert comparison["figures"][0]["second"]["claims"] == 6
    seen = {"version": number, "comparison": comparison["id"]}
    assert admin.post("/api/v1/model-activations/", seen, format="json").status_code == 201
    deciding = admin.put("/api/v1/deciding/", {"method": "svm"}, format="json").json()
    assert (deciding["method"], deciding["version"], deciding["warning"]) == ("svm", number, "")

    probe = {"subject": subject.code, "image": hand_file(0, 10), "dpi": DPI}
    attempt = admin.post("/api/v1/verify/", probe).json()
    assert (attempt["decision"], attempt["model_version"]) == ("match", number)
    opinions = admin.get(f"/api/v1/attempts/{attempt['id']}/opinions/").json()["opinions"]
    assert len(opinions) == 14
    assert [o["first_choice"] for o in opinions if o["method"] in ("fused", "svm")] == [
        None,
        "P001",
    ]
    assert api("device").get(f"/api/v1/attempts/{attempt['id']}/opinions/").status_code == 403

    assert admin.post("/api/v1/model-activations/roll-back/").json()["version"] is None
    assert "geometry decides alone" in admin.get("/api/v1/deciding/").json()["warning"]


def test_an_auditor_compares_but_changes_nothing_and_learns_no_names(api, enrol):
    enrol(0), enrol(1)
    first, second, auditor = retrained(), retrained(), api("auditor")
    pair = {"first": first.number, "second": second.number}
    assert auditor.post("/api/v1/model-comparisons/", pair, format="json").json()["finished"]
    refused = [
        auditor.get(f"/api/v1/model-versions/{first.number}/members/"),
        auditor.post("/api/v1/model-versions/"),
        auditor.post("/api/v1/model-activations/"),
        auditor.post("/api/v1/model-activations/roll-back/"),
        auditor.put("/api/v1/deciding/", {"method": "geometry"}, format="json"),
    ]
    assert {answer.status_code for answer in refused} == {403}


def test_wrong_calls_are_refused(api):
    admin = api()

    def status(call, **data):
        return admin.post(f"/api/v1/{call}/", data, format="json").status_code

    assert status("model-versions", starts=0) == 400
    assert status("model-versions") == 409
    assert status("model-comparisons", first=None, second=None) == 400
    assert status("model-comparisons", first=None, second=99) == 404
    assert status("model-activations", version=1, comparison=99) == 404

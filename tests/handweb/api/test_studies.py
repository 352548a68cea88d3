import io
import zipfile

import pytest

from handweb.subjects.consent import record_consent
from tests.handweb.studies.collecting import plan
from tests.site import ACTOR, DPI, hand_file

API = "/api/v1/"


def test_a_study_is_planned_collected_corrected_and_exported(api, new_subject):
    admin, operator = api("admin"), api("operator")
    for code in "AB":
        record_consent(new_subject(code, consent=False), code, ACTOR, allows_export=True)
    plan = {"name": "Spring", "scans_per_visit": 3}
    assert operator.post(f"{API}studies/", plan, format="json").status_code == 403
    study = f"{API}studies/{admin.post(f'{API}studies/', plan, format='json').data['id']}/"
    assert admin.post(f"{study}join/", {"subjects": ["A", "B"]}, format="json").status_code == 204

    enrolment = operator.post(f"{study}visits/", {"subject": "A"})["Location"]
    for placement, identity in enumerate([1, 1, 1, 2]):
        operator.post(f"{enrolment}scans/", {"image": hand_file(identity, placement), "dpi": DPI})
    assert operator.post(f"{enrolment}finish/").status_code == 201
    assert operator.post(f"{study}visits/", {"subject": "A"}).data["problem"] == "too_early"

    [stray] = [s["scan"] for s in operator.get(f"{study}scans/").data["results"] if s["flagged"]]
    move = {"scans": [stray], "subject": "B", "visit": 1}
    assert admin.post(f"{study}move/", move, format="json").status_code == 201
    assert [(m["subject"], m["to"]) for m in admin.get(f"{study}moves/").data["results"]] == [
        ("A", "B")
    ]
    assert admin.get(f"{study}events/").data == [
        {"event": "moved", "reason": "poor_match", "times": 1}
    ]
    worklist = operator.get(f"{study}worklist/").data["results"]
    assert [(row["subject"], row["task"]) for row in worklist] == [
        ("B", "visit 1, scan 2 of 3"),
        ("A", "visit 2, scan 1 of 3"),
    ]

    assert "Spring" in api("auditor").get(f"{API}evaluations/sources/").data.values()
    assert operator.get(f"{study}export/").status_code == 403
    names = zipfile.ZipFile(io.BytesIO(admin.get(f"{study}export/").getvalue())).namelist()
    assert sum(name.endswith(".png") for name in names) == 4
    assert admin.post(f"{study}leave/", {"subject": "B"}).status_code == 204
    assert admin.patch(study, {"closed": True}, format="json").data["closed"] is True
    assert admin.delete(study).status_code == 204


@pytest.mark.parametrize("sent", [{"subject": "P1"}, {"subjects": ["P1"], "groups": ["Lab"]}])
def test_joining_does_not_seem_to_succeed_while_people_are_left_out(api, sent):
    study, _ = plan(people=1)
    assert api().post(f"{API}studies/{study.pk}/join/", sent, format="json").status_code == 400

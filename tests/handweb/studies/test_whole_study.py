"""The 2007 paper's collection and study at their full size, on a real site and synthetic hands."""

import time

import pytest

from biometrics.synthetic import SyntheticHand
from tests.live import wait_until

PEOPLE, VISITS, SCANS, DPI = 50, 2, 5, 150
# The paper's fixed threshold loses dark skin, and its study takes only complete subjects.
SKIN = 0.2


def make_visit(api, study, standing):
    hand = SyntheticHand(int(standing["subject"][1:]))
    enrolment = api.post(f"{study}visits/", json=standing).headers["Location"]
    placement = 100 * standing["visit"]
    while sum(take["verdict"] != "refused" for take in api.get(enrolment).json()["takes"]) < SCANS:
        placement += 1
        image = hand.scan(placement, DPI, skin=SKIN).jpeg()
        api.post(f"{enrolment}scans/", {"dpi": DPI}, files={"image": image}).raise_for_status()
    api.post(f"{enrolment}finish/").raise_for_status()
    wait_until(lambda: api.get(enrolment).json()["state"] == "enrolled")


@pytest.mark.slow
@pytest.mark.timeout(3600)
def test_fifty_people_go_from_capture_to_the_papers_report(live):
    admin, operator, auditor = map(live.api, ("admin", "operator", "auditor"))
    table = "\n".join(["Code,Group,Consent", *(f"P{n:03},Volunteers,yes" for n in range(PEOPLE))])
    batch = admin.post("imports/", files={"table": table}).headers["Location"]
    wait_until(lambda: admin.post(f"{batch}start/").json()["state"] == "finished")
    plan = {"name": "Rehearsal", "visits": VISITS, "scans_per_visit": SCANS, "gap_hours": 0}
    number = admin.post("studies/", json=plan).json()["id"]
    study = f"studies/{number}/"
    admin.post(f"{study}join/", json={"group": "Volunteers"}).raise_for_status()

    while (standing := operator.get(f"{study}worklist/").json()["results"][0])["status"] == "due":
        make_visit(operator, study, standing)

    asked = {"source": f"study:{number}", "preset": "faundez-zanuy"}
    evaluation = auditor.post("evaluations/", json=asked).headers["Location"]
    while (state := auditor.get(evaluation).json())["state"] == "running":
        time.sleep(2)
    assert state["state"] == "finished", state["error"]
    pdf = auditor.get(f"{evaluation}export/pdf/").content
    (live.folder / "report.pdf").write_bytes(pdf)
    assert pdf.startswith(b"%PDF")

    report = auditor.get(f"{evaluation}export/json/").json()
    assert report["synthetic"]
    assert report["data"]["usable_images"] == PEOPLE * VISITS * SCANS
    assert f"{PEOPLE} subjects with 10 scans each" in report["study"]["notes"][0]
    *networks, _svm = report["study"]["tables"]
    identified = [row[3] for table in networks for row in table["rows"] if row[2] == "Ours"]
    # Five codes, two sizes of training set, three decodings, two numbers of epochs.
    assert len(identified) == 5 * 2 * 3 * 2
    assert min(identified) > 90

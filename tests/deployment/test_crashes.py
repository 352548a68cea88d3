"""kill -9 of a worker in each kind of job, on either set-up."""

from collections import Counter

import pytest

from handweb.jobs.registry import HANDLERS
from tests.deployment.calls import (
    decision,
    everything,
    sample_count,
    send_probe,
    verify,
    wait_for_jobs,
)
from tests.deployment.every_job import IMPORTED
from tests.live import wait_until
from tests.sane import Glass
from tests.site import hand_image

pytestmark = [pytest.mark.slow, pytest.mark.needs("libsane"), pytest.mark.timeout(1200)]

DEMO_ONLY = {"take_virtual_scan"}


def run(site, function):
    site.shell(f"from tests.deployment import every_job; every_job.{function}()")
    wait_for_jobs(site.admin)


def test_every_kind_of_job_outlives_its_worker(deployed, tmp_path):
    api, switch, glass = deployed.admin, deployed.folder / "kill-workers", Glass(tmp_path)
    switch.touch()

    api.enrol("B", 2)
    api.register("C")
    session = f"enrolments/{api.post('enrolments/', json={'subject': 'C'}).json()['id']}/"
    for placement in range(3):
        api.post(f"{session}scans/", files={"image": hand_image(3, placement)}).raise_for_status()
    wait_for_jobs(api)
    api.post(f"{session}finish/").raise_for_status()
    assert verify(api, "A", 1) == "match"
    assert decision(api, send_probe(api, "identify", 2)) == "match"

    desk = {"name": "Desk", "device": "pnm:0", "dpi": 100, "options": glass.options}
    station = api.post("stations/", json=desk | {"kind": "local"}).json()["id"]
    api.post(f"stations/{station}/check/").raise_for_status()
    wait_for_jobs(api)
    for function in ("fill_the_gallery", "use_the_gallery", "compare_versions"):
        run(deployed, function)
    [version] = everything(api, "model-versions/")
    assert version["state"] == "ready"
    run(deployed, "change_the_gallery")

    assert set(switch.read_text().split()) == set(HANDLERS) - DEMO_ONLY
    switch.unlink()
    assert {job["state"] for job in everything(api, "jobs/")} == {"done"}
    codes = [subject["code"] for subject in everything(api, "subjects/")]
    assert sorted(codes) == sorted(["A", "B", "C", *(f"I{n}" for n in range(2, IMPORTED))])
    assert {sample_count(api, code) for code in codes} == {3}
    logged = Counter(entry["action"] for entry in everything(api, "audit/"))
    assert logged["enrolment.enrolled"] == 3 + IMPORTED
    assert (logged["verify.match"], logged["identify.match"], logged["subject.erased"]) == (1, 1, 2)
    assert api.get("subjects/I2/").json()["status"] == "suspended"
    assert verify(api, "A", 1) == "match"


def test_erasure_during_a_retraining_wins(deployed):
    api = deployed.admin
    for number in range(3):
        api.enrol(f"T{number}", 300 + number)
    address = f"model-versions/{api.post('model-versions/').json()['number']}/"
    wait_until(lambda: api.get("jobs/?kind=retrain&state=running").json()["results"])
    api.delete("subjects/T0/").raise_for_status()
    wait_for_jobs(api)
    assert api.get(address).json()["state"] == "cancelled"
    assert deployed.shell("print(TrainedClassifier.objects.count())") == "0"

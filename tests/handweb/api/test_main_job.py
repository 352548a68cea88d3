"""The six calls that enrol, recognise and erase."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from handweb.capture.models import Scan
from handweb.enrolment.models import Enrolment
from handweb.gallery.models import Sample
from handweb.subjects.models import Subject
from tests.site import hand_file


def enrol_call(client, code, images, **fields):
    return client.post(f"/api/v1/subjects/{code}/enrol/", {"images": images, **fields})


def hands(identity, count=3, first=0, **overrides):
    return [hand_file(identity, n, f"{n}.jpg", **overrides) for n in range(first, first + count)]


def test_a_person_is_enrolled_recognised_and_erased(api):
    client = api("admin")
    assert client.post("/api/v1/subjects/", {"code": "007"}, format="json").status_code == 201
    assert client.post("/api/v1/subjects/007/consent/", {"signed_by": "Self"}).status_code == 201
    assert enrol_call(client, "007", hands(1), dpi=100).status_code == 201

    def decide(call, identity, placement, **fields):
        answer = client.post(f"/api/v1/{call}/", {"image": hand_file(identity, placement)} | fields)
        assert answer.status_code == 200
        return answer.json()

    assert decide("verify", 1, 10, subject="007")["decision"] == "match"
    assert decide("verify", 2, 10, subject="007")["decision"] == "no_match"
    found = decide("identify", 1, 11)
    assert (found["decision"], found["subject"]) == ("match", "007")
    assert [candidate["subject"] for candidate in found["candidates"]] == ["007"]
    stranger = decide("identify", 2, 11)
    assert (stranger["decision"], stranger["subject"]) == ("unknown", None)

    assert client.delete("/api/v1/subjects/007/").status_code == 204
    assert not Scan.objects.exists()
    assert decide("identify", 1, 12)["decision"] == "unknown"
    assert client.get("/api/v1/subjects/007/").status_code == 404


def test_nothing_is_stored_without_consent(api, new_subject, settings):
    new_subject("A", consent=False)
    answer = enrol_call(api(), "A", hands(1))
    assert (answer.status_code, answer.json()["problem"]) == (409, "no_consent")
    assert not Scan.objects.exists()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_an_unusable_image_is_named_with_its_problem_and_nothing_is_enrolled(api, new_subject):
    new_subject("A")
    client = api("operator")
    answer = enrol_call(client, "A", [*hands(1), SimpleUploadedFile("заметки.jpg", b"words")])
    assert answer.status_code == 422
    [detail] = answer.json()["details"]
    assert (detail["field"], detail["problem"]) == ("заметки.jpg", "not_an_image")
    assert not Sample.objects.exists()
    assert enrol_call(client, "A", hands(1)).status_code == 201


@pytest.mark.parametrize("position", [0, 2])
def test_the_odd_hand_out_is_the_one_named(api, new_subject, position):
    new_subject("A")
    images = hands(1)
    images.insert(position, hand_file(2, 0, "other.jpg"))
    [detail] = enrol_call(api(), "A", images).json()["details"]
    assert (detail["field"], detail["problem"]) == ("other.jpg", "different_hand")


def test_one_picture_sent_three_times_is_no_enrolment(api, new_subject):
    new_subject("A")
    answer = enrol_call(api(), "A", [hand_file(1, 0) for _ in range(3)])
    assert (answer.status_code, answer.json()["problem"]) == (422, "repeated")


@pytest.mark.parametrize("count", [2, 11])
def test_an_enrolment_takes_three_to_ten_images(api, new_subject, count):
    new_subject("A")
    answer = enrol_call(api(), "A", [hand_file(1, 0) for _ in range(count)])
    assert (answer.status_code, answer.json()["details"][0]["field"]) == (400, "images")


@pytest.mark.parametrize("first", [0, 10], ids=["the same files", "new scans"])
def test_another_subjects_hand_is_held(api, enrol, new_subject, first):
    enrol(1, code="A")
    new_subject("B")
    client = api()
    answer = enrol_call(client, "B", hands(1, first=first))
    assert (answer.status_code, answer.json()["problem"]) == (409, "duplicate")
    held = client.get(answer["Location"]).json()
    assert (held["state"], held["conflicts"][0]["subject"]) == ("held", "A")
    assert not Subject.objects.get(code="B").hands.exists()
    assert enrol_call(client, "B", hands(2)).status_code == 201


def test_an_unusable_probe_is_a_retry(api, enrol):
    enrol(1, code="A")
    empty = SimpleUploadedFile("empty.jpg", b"")
    answer = api().post("/api/v1/verify/", {"subject": "a", "image": empty}).json()
    assert (answer["decision"], answer["problem"]) == ("retry", "not_an_image")
    assert answer["message"]


def test_a_device_gets_decisions_alone_and_only_its_own(api, enrol):
    enrol(1, code="A")
    device = api("device")
    answer = device.post("/api/v1/identify/", {"image": hand_file(1, 10)})
    assert (answer.json()["decision"], answer.json()["subject"]) == ("match", "A")
    for shown in (answer.json(), device.get(answer["Location"]).json()):
        assert not {"score", "threshold", "candidates", "gallery_size"} & set(shown)
    assert api("device").get(answer["Location"]).status_code == 404
    assert device.get("/api/v1/attempts/").status_code == 403

    other = device.post("/api/v1/verify/", {"subject": "A", "image": hand_file(1, 11, side="left")})
    assert (other.json()["decision"], other.json()["message"]) == ("no_match", "")
    assert "only the other is enrolled" in api().get(other["Location"]).json()["message"]


def test_staff_can_see_why_a_hand_was_rejected(api, enrol):
    enrolled = {str(scan.pk) for scan in enrol(1, code="A").scans.all()}
    enrol(2)
    client = api("operator")
    for placement in range(10, 15):
        data = {"subject": "A", "image": hand_file(2, placement)}
        attempt = client.post("/api/v1/verify/", data)
    evidence = client.get(f"{attempt['Location']}evidence/").json()
    assert evidence["score"] == pytest.approx(attempt.json()["score"], abs=0.01)
    assert evidence["scan"] in enrolled
    assert any(part["evidence"] < 0 for part in evidence["parts"])
    assert len(client.get("/api/v1/attempts/?subject=a").json()["results"]) == 5
    [others] = client.get("/api/v1/subjects/A/others-scores/").json()
    assert others < attempt.json()["threshold"]
    subjects = client.get("/api/v1/subjects/").json()["results"]
    assert [bool(subject["locked_out_until"]) for subject in subjects] == [True, False]


def test_a_slow_job_answers_202_with_its_address(api, enrol, request, monkeypatch):
    enrol(1, code="A")
    run_jobs = request.getfixturevalue("held_jobs")
    monkeypatch.setattr("handweb.api.recognition.WAIT_SECONDS", 0)
    client = api("device")
    answer = client.post("/api/v1/verify/", {"subject": "A", "image": hand_file(1, 10)})
    assert (answer.status_code, answer.json()["decision"]) == (202, "pending")
    run_jobs()
    assert client.get(answer["Location"]).json()["decision"] == "match"


def test_an_enrolment_can_take_its_scans_one_by_one(api, new_subject):
    new_subject("A")
    client = api("operator")
    opened = client.post("/api/v1/enrolments/", {"subject": "A", "side": "right"}).json()
    address = f"/api/v1/enrolments/{opened['id']}/"
    left = client.post(f"{address}scans/", {"image": hand_file(1, 0, side="left")}).json()
    assert (left["verdict"], left["problem"]) == ("refused", "wrong_side")
    takes = [client.post(f"{address}scans/", {"image": image}).json() for image in hands(1, 4)]
    assert client.post(f"{address}undo/", {"take": takes[0]["id"]}).status_code == 200
    assert client.post(f"{address}finish/").status_code == 201
    assert Enrolment.objects.get().visit == 1
    assert Sample.objects.count() == 3

    scan = f"/api/v1/scans/{takes[1]['scan']}/"
    assert client.get(f"{scan}image/").content.startswith(b"\xff\xd8")
    for picture in ("original", "creases"):
        assert client.get(f"{scan}{picture}/").content.startswith(b"\x89PNG")
    assert len(client.get(f"{scan}outline/").json()["tips"]) == 5


def test_only_an_administrator_may_replace_a_subjects_hand(api, enrol, operator, admin):
    subject = enrol(1, code="A")
    assert enrol_call(api("operator"), "A", hands(2), replaces=True).status_code == 403
    assert enrol_call(api("admin"), "A", hands(2), replaces=True).status_code == 201
    start = reverse("enrolment:start", args=[subject.pk])
    offered = ["replaces" in each.get(start).context["form"].fields for each in (operator, admin)]
    assert offered == [False, True]

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from handweb.capture.models import Scan
from handweb.recognition.models import Attempt
from tests.frontend.fragments import read, send, text_of
from tests.site import hand_file


def identify(client, *images, **fields):
    return send(client, "recognition:scan_to_identify", images=images, **fields)


@pytest.mark.parametrize(
    ("files", "fields", "message"),
    [
        (0, {}, "Choose from 1 to 10 files"),
        (11, {}, "Choose from 1 to 10 files"),
        (1, {"dpi": "many"}, "The dpi must be a number"),
        (1, {"dpi": "nan"}, "The dpi must be a number"),
        (1, {"dpi": "6000"}, "from 50 to 600 dpi"),
        (1, {"group": "9"}, "That group is gone"),
        (0, {"source": "scanner", "station": "9"}, "no longer in use"),
        (0, {"sample": "own"}, "Choose from 1 to 10 files"),
    ],
)
def test_a_mistake_is_named_in_the_control_and_stores_nothing(operator, files, fields, message):
    answer = identify(operator, *(hand_file(1, 10) for _ in range(files)), **fields)
    assert message in text_of(answer)
    assert answer["HX-Retarget"] == "#capture-error"
    assert not Scan.objects.exists()


def test_each_of_several_files_gets_its_own_verdict_and_its_name_stays_text(operator):
    answer = identify(operator, hand_file(1, 10, "<b>.jpg"), SimpleUploadedFile("empty.png", b""))
    assert "&lt;b&gt;.jpg" in answer.text
    assert sorted(Attempt.objects.values_list("decision", flat=True)) == ["retry", "unknown"]


def test_a_tag_is_offered_but_never_used(operator):
    assert "Use 100 dpi from now on" in identify(operator, hand_file(1, 10), dpi="").text
    assert Scan.objects.get().dpi is None
    assert "from now on" not in identify(operator, hand_file(1, 11)).text


def test_a_dpi_left_in_the_form_is_not_applied_to_a_camera(operator):
    identify(operator, hand_file(1, 10), source="camera", dpi="150")
    assert Scan.objects.values_list("source", "dpi").get() == ("camera", None)


def test_the_demo_offers_fresh_samples(operator, new_subject, settings):
    assert "fresh sample" not in read(operator, "recognition:identify")
    settings.DEMO = True
    subject = new_subject()
    operator.post(reverse("enrolment:start", args=[subject.pk]), {"wanted": 3})
    enrolment = subject.enrolments.get()
    for _ in range(2):
        send(operator, "enrolment:scan", enrolment.pk, sample="own")
    assert len(set(subject.scans.values_list("digest", flat=True))) == 2
    assert all(subject.scans.values_list("synthetic", flat=True))


def test_progress_is_polled_until_the_scan_is_cancelled(operator, held_jobs):
    assert "Measuring the hand" in identify(operator, hand_file(1, 10)).text
    scan, attempt = Scan.objects.get(), Attempt.objects.get()
    assert "Measuring the hand" in read(operator, "scans:progress", scan.pk)
    assert "Not decided yet" in read(operator, "recognition:attempt", attempt.pk)
    operator.post(reverse("scans:cancel", args=[scan.pk]))
    assert "scanned" in operator.get(reverse("scans:progress", args=[scan.pk]))["HX-Trigger"]
    assert "The scan was cancelled" in read(operator, "recognition:verdict", attempt.pk)


def test_a_cancelled_file_that_is_no_picture_has_no_image(operator, held_jobs):
    identify(operator, SimpleUploadedFile("notes.jpg", b"not a picture"))
    operator.post(reverse("scans:cancel", args=[(scan := Scan.objects.get()).pk]))
    for page in ("scans:preview", "scans:thumbnail"):
        assert operator.get(reverse(page, args=[scan.pk])).status_code == 404

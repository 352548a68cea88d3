import io
import json
import zipfile

from biometrics.matching import Template
from handweb.audit.models import Entry
from handweb.privacy.copies import export_subject
from handweb.privacy.retention import change_settings
from handweb.recognition.attempts import start_identification, start_verification
from tests.site import ACTOR, hand_image


def files_of(subject):
    with zipfile.ZipFile(io.BytesIO(export_subject(subject, ACTOR).getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_copy_holds_their_own_scans_and_nobody_elses(enrol, upload):
    subject, _ = enrol(1, first_name="Zoë"), enrol(2, first_name="Another")
    start_verification(subject, upload(1, 10), ACTOR)
    start_verification(subject, upload(2, 10), ACTOR)
    start_identification(upload(3, 10), ACTOR)

    files = files_of(subject)

    images = {content for name, content in files.items() if name.endswith(".jpeg")}
    assert images == {hand_image(1, placement) for placement in (0, 1, 2, 10)}
    templates = [content for name, content in files.items() if name.endswith(".template")]
    assert [Template.from_bytes(each).side.value for each in templates] == ["right"] * 4
    data = json.loads(files["data.json"])
    assert data["details"]["first_name"] == "Zoë"
    assert [attempt["decision"] for attempt in data["attempts"]] == ["no_match", "match"]
    assert data["consents"][0]["version"] == data["notices"][0]["version"] == 1
    assert b"Another" not in files["data.json"]
    assert Entry.objects.filter(action="subject.exported", subject=subject.pk).count() == 1


def test_without_images_a_copy_still_has_the_measurements(enrol):
    change_settings(ACTOR, keep_images=False)
    kinds = [name.rpartition(".")[2] for name in files_of(enrol(1)) if name.startswith("scans/")]
    assert kinds == ["json", "template"] * 3

import io
import zipfile
from collections import Counter
from datetime import timedelta

import pytest
from django.conf import settings
from django.core.management import call_command
from django.utils import timezone

from biometrics.reading import lossless_png
from handweb.capture.models import Scan
from handweb.enrolment.models import Enrolment
from handweb.errors import Refused
from handweb.gallery.models import Sample, StoredTemplate
from handweb.imports import enrolling, tasks
from handweb.imports.models import File, Import, Person
from handweb.imports.receiving import receive_archive
from handweb.imports.results import tally
from handweb.imports.rows import Options
from handweb.imports.running import expire_imports, start_import
from handweb.jobs.models import Job
from handweb.jobs.queue import cancel
from handweb.privacy.erasure import erase_subject
from handweb.recognition.attempts import start_verification
from handweb.subjects.consent import record_consent
from handweb.subjects.models import Subject
from handweb.subjects.register import update_subject
from tests.handweb.imports.uploads import (
    fates,
    import_images,
    import_table,
    preview_images,
    preview_table,
    run,
    scans_of,
)
from tests.site import ACTOR, hand_image

pytestmark = pytest.mark.usefixtures("site")


def stored_files():
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_imported_hands_are_recognised(upload):
    batch = import_images(scans_of("A", 1) | scans_of("B", 2))
    assert set(fates(batch).values()) == {"enrolled"}
    for identity, decision in ((1, "match"), (2, "no_match")):
        attempt = start_verification(Subject.objects.get(code="A"), upload(identity, 20), ACTOR)
        attempt.refresh_from_db()
        assert attempt.decision == decision


def test_each_file_has_its_own_result_and_a_second_run_adds_nothing():
    files = scans_of("A", 1) | {
        "A/3.jpg": hand_image(2, 0),
        "A/4.jpg": b"not a picture",
        "A/5.png": lossless_png(hand_image(1, 0)),
        "B/0.jpg": hand_image(3, 0),
        "loose.jpg": hand_image(4, 0),
    }
    odd = {"A/4.jpg": "not_an_image", "A/5.png": "unchanged"}
    odd |= {"B/0.jpg": "too_few_scans", "loose.jpg": "no_subject"}
    first = dict.fromkeys(files, "enrolled") | odd | {"A/3.jpg": "different_hand"}
    assert fates(import_images(files)) == first
    second = dict.fromkeys(files, "unchanged") | odd | {"A/3.jpg": "too_few_scans"}
    assert fates(import_images(files)) == second
    assert (Sample.objects.count(), Scan.objects.count(), len(stored_files())) == (3, 3, 3)
    assert Enrolment.objects.count() == 1


def test_a_hand_that_is_someone_elses_is_held_once(enrol):
    enrol(1)
    for _ in range(2):
        batch = import_images(scans_of("Twin", 1, range(10, 13)))
        assert {file.outcome for file in batch.files.all()} == {"held"}
    assert Enrolment.objects.filter(state="held").get().takes.exclude(scan=None).count() == 3


def test_another_hand_under_an_enrolled_code_leaves_no_trace(enrol):
    enrol(1, code="A")
    assert set(fates(import_images(scans_of("A", 2) | scans_of("B", 3))).values()) == {
        "different_hand",
        "enrolled",
    }
    assert (Enrolment.objects.count(), len(stored_files())) == (2, 6)


def test_one_folder_around_everything_can_be_a_subjects_own(new_subject):
    new_subject("P7")
    import_images({f"P7/scan_{n}.jpg": hand_image(1, n) for n in range(3)})
    assert Sample.objects.filter(hand__subject__code="P7").count() == 3


def test_hands_and_visits_are_kept_apart_and_a_long_visit_is_split():
    left = {f"A/first/left{n}.jpg": hand_image(1, n, side="left") for n in range(3)}
    files = scans_of("A", 1, range(11), "first/") | scans_of("A", 1, range(11, 14), "second/")
    import_images(files | left | {"B/x.jpg": b""})
    counts = Counter(Sample.objects.values_list("hand__side", "visit"))
    assert counts == {("right", 1): 11, ("right", 2): 3, ("left", 1): 3}


def labelled(*answers):
    """Two people's scans, and a labels.csv with an answer on each of its six lines."""
    scans = scans_of("A", 1) | scans_of("B", 2)
    lines = [f"{name},{name[0]},{answer}" for name, answer in zip(scans, answers, strict=True)]
    return scans | {"labels.csv": "\n".join(["file,subject,Consent", *lines])}


@pytest.mark.parametrize("table", [{}, {"subjects.csv": "code,name\nA,Ana Novak\nB,Bo Berg"}])
@pytest.mark.parametrize("second", ["no", ""])
def test_consent_among_the_labels_comes_before_what_is_said_of_everyone(table, second):
    batch = import_images(labelled("yes", "", "Yes", second, "", "") | table)
    assert Counter(fates(batch).values()) == {"enrolled": 3, "no_consent": 3}
    assert [subject.code for subject in Subject.objects.consenting()] == ["A"]


def test_consent_that_contradicts_itself_refuses_the_upload():
    with pytest.raises(Refused, match=r"labels\.csv: Rows 2 and 4 are one person's"):
        preview_images(labelled("yes", "yes", "no", "", "", ""))
    with pytest.raises(Refused, match="consent columns too"):
        preview_images(labelled(*["no"] * 6) | {"subjects.csv": "code,signed by\nA,Ana"})
    assert not Import.objects.exists()


def test_without_consent_no_hand_is_measured_until_it_comes():
    table = {"subjects.csv": "code,name,consent\nA,Ana Novak,yes\nB,Bo Berg,no"}
    batch = import_images(table | scans_of("A", 1) | scans_of("B", 2) | scans_of("C", 3))
    assert Counter(fates(batch).values()) == {"enrolled": 3, "no_consent": 6}
    assert StoredTemplate.objects.count() == 3
    record_consent(Subject.objects.get(last_name="Berg"), "Bo", ACTOR)
    assert Counter(fates(run(batch)).values()) == {"enrolled": 6, "no_consent": 3}

    Import.objects.update(created_at=timezone.now() - timedelta(days=8))
    expire_imports()
    assert (File.objects.count(), Scan.objects.count(), len(stored_files())) == (0, 6, 6)


def test_nothing_of_an_upload_is_readable_on_disk():
    table = {"subjects.csv": "code,name\nQuillfeather,Ottoline Zabriskie"}
    preview_images(table | scans_of("Quillfeather", 1) | scans_of("B", 2))
    on_disk = b"".join(path.read_bytes() for path in settings.DATA.rglob("*") if path.is_file())
    for secret in (b"Quillfeather", b"Zabriskie", hand_image(1, 0)[2000:2040]):
        assert secret not in on_disk


def test_erasure_takes_a_person_out_of_every_import():
    before = preview_images(scans_of("ana", 1) | scans_of("B", 2))
    import_table("code,name\nAna,Ana Novak")
    renamed = preview_table("code\nAna\nB")
    erase_subject(Subject.objects.get(), ACTOR)
    assert [str(person) for person in Person.objects.all()] == ["B", "B"]
    assert (Scan.objects.count(), len(stored_files())) == (3, 3)
    assert {batch.name for batch in Import.objects.all()} == {""}
    run(before), run(renamed)
    assert [subject.code for subject in Subject.objects.all()] == ["B"]


def test_erasure_finds_a_person_whose_code_has_changed(new_subject):
    subject = new_subject("A")
    preview_images(scans_of("A", 1) | scans_of("B", 2))
    erase_subject(update_subject(subject, ACTOR, code="Z"), ACTOR)
    assert {str(file)[0] for file in File.objects.all()} == {"B"}


def test_erasure_while_their_hand_is_measured_stops_only_them(monkeypatch):
    measure = enrolling.measure

    def erase_and_measure(scan):
        for subject in Subject.objects.filter(code="A"):
            erase_subject(subject, ACTOR)
        return measure(scan)

    monkeypatch.setattr(enrolling, "measure", erase_and_measure)
    batch = import_images(scans_of("A", 1) | scans_of("B", 2))
    assert fates(batch) == dict.fromkeys(scans_of("B", 2), "enrolled")
    assert len(stored_files()) == 3


def test_two_workers_that_meet_on_one_person_enrol_them_once(held_jobs, monkeypatch):
    monkeypatch.setattr(tasks, "WORTH_A_HELPER", 2)
    measure = enrolling.measure

    def let_the_helper_overtake(scan):
        held_jobs()
        return measure(scan)

    monkeypatch.setattr(enrolling, "measure", let_the_helper_overtake)
    batch = start_import(preview_images(scans_of("A", 1) | scans_of("B", 2)), ACTOR)
    held_jobs()
    assert dict(Job.objects.values_list("kind", "state")) == dict.fromkeys(
        ("run_import", "help_import"), "done"
    )
    assert set(fates(batch).values()) == {"enrolled"}
    assert (Enrolment.objects.count(), Sample.objects.count()) == (2, 6)


def test_a_cancelled_import_goes_on_where_it_stopped(monkeypatch):
    measure = enrolling.measure

    def cancel_after_the_first(scan):
        if Sample.objects.exists():
            cancel(Job.objects.get())
        return measure(scan)

    with monkeypatch.context() as patch:
        patch.setattr(enrolling, "measure", cancel_after_the_first)
        start_import(preview_images(scans_of("A", 1) | scans_of("B", 2)), ACTOR)
    batch = Import.objects.get()
    assert (batch.state, Sample.objects.count()) == ("stopped", 3)
    assert (tally(batch).files, tally(batch).pending) == ({"enrolled": 3}, 3)
    assert set(fates(run(batch)).values()) == {"enrolled"}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../A/0.jpg": b"x"}, "outside"),
        ({"/A/0.jpg": b"x"}, "outside"),
        ({"C:\\A\\0.jpg": b"x"}, "outside"),
        ({"A/0.jpg": b"\0" * 70 * 2**20}, "would unpack to"),
        ({"notes.txt": b"x"}, "no images"),
        ({"A_1.jpg": b"x", "subjects.csv": b"name\nAna"}, "subjects.csv: No header"),
    ],
    ids=["dots", "root", "drive", "unbounded", "empty", "table"],
)
def test_a_bad_archive_is_refused_whole(files, cause):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    with pytest.raises(Refused, match=cause):
        receive_archive(file, "bad.zip", Options(), ACTOR)
    assert not Import.objects.exists()


def test_the_command_previews_and_imports_a_folder(tmp_path, capsys):
    for name, data in (scans_of("A", 1) | scans_of("B", 2)).items():
        (tmp_path / name.replace("/", "_")).write_bytes(data)
    (tmp_path / "B_0.jpg").rename(tmp_path / "B_0.jp\udce9g")  # A name that isn't UTF-8.
    call_command("import", tmp_path, "--consented", "--dry-run")
    assert ",A_0.jpg,A,To check and enrol," in capsys.readouterr().out
    assert (Subject.objects.count(), stored_files()) == (0, [])
    call_command("import", tmp_path, "--consented", "--group", "Bench")
    assert "Images: 6 enrolled." in capsys.readouterr().err
    assert Sample.objects.filter(hand__subject__groups__name="Bench").count() == 6

import random
import re
import sqlite3
from contextlib import closing

import pytest
from django.apps import apps
from django.db import connection

from handweb.audit.models import Entry
from handweb.capture.models import Scan
from handweb.gallery.index import gallery_index
from handweb.jobs import queue
from handweb.privacy import scrubbing
from handweb.privacy.erasure import erase_subject, start_erasing
from handweb.privacy.models import PendingErasure, Receipt
from handweb.recognition.attempts import start_identification, start_verification
from handweb.subjects.models import Subject
from tests.live import LiveSite, wait_until
from tests.site import ACTOR, DPI, hand_image

NAMES = {"first_name": "Zebulon", "last_name": "Quillfeather", "external_reference": "REF-90210"}
CODE = "QX-77134"


def everything_in(folder):
    return b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())


def names_in(folder):
    data = everything_in(folder).lower()
    return [name for name in (CODE, *NAMES.values()) if name.lower().encode() in data]


def stored_text(settings):
    """The database's very files. PostgreSQL's are elsewhere, so there it is every row."""
    if connection.vendor == "sqlite":
        return everything_in(settings.DATA)
    return str([list(model.objects.values_list()) for model in apps.get_models()]).encode()


def test_erasure_leaves_no_row_file_key_or_name_and_spares_everyone_else(enrol, upload, settings):
    other, subject = enrol(2), enrol(1, code=CODE, **NAMES)
    files_of_other = {scan.file_name("original") for scan in other.scans.all()}
    start_verification(subject, upload(1, 10), ACTOR)
    start_verification(subject, upload(3, 10), ACTOR)
    start_identification(upload(1, 11), ACTOR)
    digests = [digest.encode() for digest in subject.scans.values_list("digest", flat=True)]
    assert b"Quillfeather" in stored_text(settings)

    receipt = erase_subject(subject, ACTOR)

    left = stored_text(settings).lower()
    assert not [name for name in (CODE, *NAMES.values()) if name.lower().encode() in left]
    assert not [digest for digest in digests if digest in left]
    files = {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}
    assert files == {settings.MEDIA_ROOT / name for name in files_of_other}
    assert {scan.subject for scan in Scan.objects.all()} == {other}
    gallery_index().catch_up()
    assert len(gallery_index()) == 1
    receipt.refresh_from_db()
    assert receipt.flushed
    assert receipt.removed_in_words()["Scans, with their images"] == 6
    assert Entry.objects.get(pk=receipt.entry).action == "subject.erased"
    attempt = start_verification(other, upload(2, 10), ACTOR)
    attempt.refresh_from_db()
    assert attempt.decision == "match"


def test_no_table_keeps_a_row_that_pointed_to_an_erased_subject():
    links = [link for link in Subject._meta.get_fields(include_hidden=True) if link.one_to_many]
    assert len(links) > 10
    assert {link.on_delete.__name__ for link in links} == {"CASCADE"}


def test_names_that_sqlite_moved_between_pages_are_gone_too(site, settings):
    dice = random.Random(1)
    names = [f"zz{dice.getrandbits(48):012x}q" for _ in range(3000)]
    Subject.objects.bulk_create(
        Subject(code=name, last_name=name, status_reason="x" * dice.randrange(100))
        for name in names
    )
    # Erasing so many one by one is slow, and it is only their rows that matter here.
    with connection.cursor() as cursor:
        cursor.executemany(
            "DELETE FROM subjects_subject WHERE code = %s", [[name] for name in names[1:1500]]
        )
    erase_subject(Subject.objects.get(code=names[0]), ACTOR)

    assert set(re.findall(rb"zz[0-9a-f]{12}q", stored_text(settings))) == {
        name.encode() for name in names[1500:]
    }
    assert Subject.objects.matching(names[-1]).count() == 1
    connection.check_constraints()


def test_a_large_site_leaves_scrubbing_to_the_scheduler(new_subject, monkeypatch):
    monkeypatch.setattr(scrubbing, "QUICK_UP_TO", 0)
    new_subject()
    erase_subject(new_subject(), ACTOR)
    assert not Receipt.objects.get().flushed
    scrubbing.scrub()
    assert Receipt.objects.get().flushed


def test_erasing_many_gives_each_a_receipt(new_subject):
    kept, *doomed = (new_subject() for _ in range(26))
    job = start_erasing(Subject.objects.exclude(pk=kept.pk), ACTOR)
    job.refresh_from_db()
    assert job.state == "done"
    assert list(Subject.objects.all()) == [kept]
    receipts = Receipt.objects.filter(flushed=True).values_list("subject", flat=True)
    assert set(receipts) == {subject.pk for subject in doomed}


def test_cancelling_spares_those_who_are_left(new_subject, held_jobs):
    new_subject()
    job = start_erasing(Subject.objects.all(), ACTOR)
    queue.cancel(job)
    held_jobs(job)
    assert Subject.objects.exists()
    assert not PendingErasure.objects.exists()


@pytest.mark.slow
def test_a_running_site_keeps_no_trace_in_its_data_folder(tmp_path):
    """The database, its log, the broker, sessions, files and the site's own output."""
    with LiveSite(tmp_path) as live:
        api = live.api()
        api.enrol("other", 2)
        before = set((live.data / "files").rglob("*.*"))
        api.enrol(CODE, 1, **NAMES)
        for call, placement in (("verify/", 10), ("identify/", 11)):
            image = ("Quillfeather.jpg", hand_image(1, placement))
            answer = api.post(
                call,
                data={"subject": CODE, "dpi": DPI},
                files={"image": image},
                headers={"Idempotency-Key": call},
            )
            answer.raise_for_status()
        table = "code,last name\nQX-77134,Quillfeather\n"
        api.post("imports/", files={"table": ("Zebulon.csv", table)}).raise_for_status()
        api.get(f"subjects/{CODE}/export/").raise_for_status()
        # Signing in after the idle timeout carries the address that the user was at.
        page = api.get(f"{live.url}/sign-in/")
        failed = {"username": "a", "password": "b", "next": "/subjects/?search=Quillfeather"}
        failed["csrfmiddlewaretoken"] = api.cookies["csrftoken"]
        api.post(page.url, data=failed)
        wait_until(lambda: not api.get("attempts/?decision=pending").json()["results"])
        with closing(sqlite3.connect(live.data / "handweb.sqlite3")) as database:
            assert database.execute("SELECT count(*) FROM axes_accessattempt").fetchone() == (1,)
            keys = database.execute(
                "SELECT wrapped_key FROM capture_scan JOIN subjects_subject AS s "
                "ON s.id = subject_id WHERE s.code = ?",
                [CODE],
            ).fetchall()
        assert len(keys) == 5
        assert len(names_in(live.data)) == 4
        assert hand_image(1, 0)[1000:1100] not in everything_in(live.data)

        receipt = api.post(f"subjects/{CODE}/withdraw/").json()
        wait_until(lambda: api.get(f"receipts/{receipt['id']}/").json()["flushed"])

        assert names_in(live.data) == []
        assert "Quillfeather" not in live.log.read_text()
        assert set((live.data / "files").rglob("*.*")) == before
        assert not [key for (key,) in keys if key in everything_in(live.data)]

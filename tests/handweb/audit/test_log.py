import csv
import io
import subprocess
import sys
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from handweb.audit import reading
from handweb.audit.log import record, record_each
from handweb.audit.models import Entry
from handweb.audit.reading import EntryFilter, actions_in_use, export_log
from handweb.audit.verifying import export_checker, export_checkpoint, start_verification
from handweb.errors import Refused
from tests.site import ACTOR


@pytest.fixture(autouse=True)
def log(site, monkeypatch):
    """Ten entries, which are read in several batches."""
    monkeypatch.setattr(reading, "BATCH", 3)
    record_each(ACTOR, "thing.done", [uuid4() for _ in range(9)], rate=0.1, text='é "a", b')
    record("user:1", "other.done")


def faults(checkpoint=None):
    verification = start_verification(ACTOR, checkpoint)
    verification.refresh_from_db()
    assert verification.intact == (not verification.faults)
    return verification.faults


@pytest.fixture
def independently(tmp_path):
    """What the downloadable script says of an export, run apart from the site."""

    def check(*checkpoints, edit=lambda text: text):
        export = edit(export_log(Entry.objects.all(), ACTOR).getvalue())
        files = [export_checker().getvalue(), export, *checkpoints]
        paths = [tmp_path / str(number) for number in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(content)
        result = subprocess.run([sys.executable, "-IS", *paths], capture_output=True, text=True)
        assert (result.returncode == 0) == ("intact" in result.stdout), result.stderr
        return result.stdout.strip()

    return check


def rehash_from(number):
    """What someone who can write to the database, and knows the method, would do."""
    previous = Entry.objects.get(pk=number - 1).hash
    for entry in Entry.objects.filter(pk__gte=number).order_by("pk"):
        entry.hash = previous = entry.hash_after(previous)
        entry.save()


def test_an_untouched_log_is_intact(independently):
    checkpoint = export_checkpoint(ACTOR).getvalue()
    assert faults(checkpoint) == []
    assert independently(checkpoint) == "The log is intact."


@pytest.mark.parametrize(
    "change",
    [
        {"actor": "user:2"},
        {"action": "x"},
        {"subject": None},
        {"details": {}},
        {"at": timezone.now() - timedelta(1)},
    ],
    ids=lambda change: next(iter(change)),
)
def test_an_edit_of_any_field_is_found(change, independently):
    Entry.objects.filter(pk=4).update(**change)
    assert faults() == ["Entry 4 was edited: it no longer gives its hash."]
    assert independently() == "Entry 4 was edited."


@pytest.mark.parametrize(
    ("removed", "fault"), [([1], "Entry 1 is missing."), ([3, 4], "Entries 3 to 4 are missing.")]
)
def test_removed_entries_are_found(removed, fault, independently):
    Entry.objects.filter(pk__in=removed).delete()
    assert faults() == [fault]
    assert "entries were removed" in independently()


def test_a_chain_that_was_computed_anew_is_found(independently):
    checkpoint = export_checkpoint(ACTOR).getvalue()
    Entry.objects.filter(pk=9).update(actor="user:2")
    rehash_from(9)
    assert faults()[0] == "Entry 9 was rewritten by someone without the site's key."
    assert independently(checkpoint) == "Entry 11 is not the checkpoint's."


def test_a_cut_off_tail_shows_against_a_checkpoint_even_once_the_log_has_grown(independently):
    checkpoint = export_checkpoint(ACTOR).getvalue()
    Entry.objects.filter(pk__gt=6).delete()
    assert faults() == []
    assert "cut off" in faults(checkpoint)[0]
    assert "before entry 11" in independently(checkpoint)
    record_each(ACTOR, "thing.done", [None] * 5)
    assert "Entry 11 is not the checkpoint's" in faults(checkpoint)[0]


def test_an_edited_or_emptied_export_is_found(independently):
    assert independently(edit=lambda text: text.replace(b"user:1", b"user:2")) == (
        "Entry 10 was edited."
    )
    assert "ends at entry 0" in independently(edit=lambda text: b"")


@pytest.mark.parametrize("content", [b"", b"\xff", b"[" * 999, b'{"entry": 1, "hash": "x"}', b"[]"])
def test_a_file_that_is_no_checkpoint_is_refused(content):
    with pytest.raises(Refused, match="not a checkpoint"):
        start_verification(ACTOR, content)


def test_filters_find_entries_by_day_actor_action_and_subject():
    def found(**query):
        return sorted(entry.pk for entry in EntryFilter(query, Entry.objects.all()).qs)

    today = timezone.localdate()
    Entry.objects.filter(pk__lte=4).update(at=timezone.now() - timedelta(2))
    assert found(first_day=today - timedelta(1)) == [5, 6, 7, 8, 9, 10]
    assert found(last_day=today - timedelta(2)) == [1, 2, 3, 4]
    assert found(first_day=today + timedelta(1)) == found(last_day="0001-01-01") == []
    assert len(found(first_day="0001-01-01", last_day="9999-12-31")) == 10
    assert found(actor="user:1") == found(action="other.done") == [10]
    assert found(subject=Entry.objects.get(pk=2).subject) == [2]
    assert actions_in_use() == ["other.done", "thing.done"]


def test_each_row_of_a_filtered_export_carries_its_predecessors_hash():
    export = export_log(Entry.objects.filter(actor="user:1"), ACTOR).getvalue()
    [row] = csv.DictReader(io.StringIO(export.decode("utf-8-sig")))
    assert row["previous_hash"] == Entry.objects.get(pk=9).hash

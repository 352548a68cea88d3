import io
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.management import call_command
from django.utils import timezone

from handweb.celery import app
from handweb.errors import Refused
from handweb.evaluations import chunks, runs
from handweb.evaluations.datasets import StoredFiles, expire_datasets, register_dataset
from handweb.evaluations.models import Chunk, Dataset
from handweb.evaluations.reports import view_names
from handweb.gallery.models import Sample
from tests.biometrics.evaluation.hands import write_folder
from tests.handweb.evaluations import helpers
from tests.handweb.evaluations.helpers import described, evaluate, exported, new_dataset
from tests.site import ACTOR, hand_image


def stored_files(settings):
    return [file for file in Path(settings.MEDIA_ROOT).rglob("*") if file.is_file()]


def test_images_come_back_whole_from_encrypted_pieces_apart_from_the_gallery(
    site, settings, monkeypatch
):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 50_000)
    files = StoredFiles(new_dataset())
    assert Chunk.objects.count() > 4
    assert [files.read(name) for name in files.names] == [
        hand_image(identity, n) for identity in (1, 2, 3) for n in (0, 1)
    ]
    on_disk = b"".join(file.read_bytes() for file in stored_files(settings))
    assert b"Alder" not in on_disk
    assert hand_image(1, 0)[1000:1032] not in on_disk
    assert not Sample.objects.exists()


def test_a_data_set_expires_on_the_scheduler_and_its_reports_stay(site, settings):
    dataset, kept = new_dataset(), new_dataset(keep_until=timezone.localdate())
    evaluation = evaluate(f"dataset:{dataset.pk}")
    before = exported(evaluation)
    assert b"Alder" not in before["json"] + before["csv"]
    assert "Alder/0.jpg" in dict(view_names(evaluation, ACTOR)).values()

    Dataset.objects.filter(pk=dataset.pk).update(keep_until=kept.keep_until - timedelta(days=1))
    with pytest.raises(Refused, match="expired"):
        runs.rerun(evaluation, ACTOR)
    expire_datasets()

    app.finalize()
    assert "handweb.evaluations.datasets.expire_datasets" in app.conf.beat_schedule
    assert list(Dataset.objects.all()) == [kept]
    evaluation.refresh_from_db()
    assert evaluation.obstacle == "expired"
    assert view_names(evaluation, ACTOR) == []
    assert exported(evaluation) == before
    assert len(stored_files(settings)) == Chunk.objects.count() == 2 + len(before)


def damaged():
    data = bytearray(helpers.archive().read())
    data[len(data) - 2000] ^= 1
    return io.BytesIO(data)


@pytest.mark.parametrize(
    ("content", "cause"), [(lambda: io.BytesIO(b"text"), "not a ZIP"), (damaged, "is damaged")]
)
def test_a_bad_archive_is_refused_and_leaves_nothing(site, settings, monkeypatch, content, cause):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 50_000)
    with pytest.raises(Refused, match=cause):
        register_dataset(content(), ACTOR, **described())
    assert not Dataset.objects.exists()
    assert not stored_files(settings)


def test_a_folder_is_registered_by_command(site, tmp_path):
    folder, out = write_folder(tmp_path / "bench", 2, 2), io.StringIO()
    options = "--source", "Generated", "--keep-until", str(helpers.next_week())
    call_command("dataset", folder, *options, stdout=out)
    assert "4 images of 2 people" in out.getvalue()
    assert Dataset.objects.usable().get(name="bench").synthetic

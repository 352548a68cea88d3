"""Registering data sets, reading them back, and erasing them when their time is up."""

import json
from dataclasses import asdict
from datetime import date, timedelta
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import IO

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from biometrics.archives import Archive, Files, Folder, UnreadableFiles
from biometrics.evaluation.acquisition import check_size
from biometrics.evaluation.collection import Event, read_events
from biometrics.evaluation.datasets import Label, Reading, Scheme, UnreadableLabels, read_labels
from biometrics.evaluation.settings import NotEvaluable
from biometrics.synthetic import is_synthetic
from handweb.audit.log import SYSTEM, record
from handweb.database import exclusive, flush_deleted_rows
from handweb.errors import Refused
from handweb.evaluations import chunks
from handweb.evaluations.models import Dataset

# No registration takes this long, so its process must have died.
ABANDONED_AFTER = timedelta(hours=6)


def register_dataset(content: Path | IO[bytes], actor: str, **described: object) -> Dataset:
    """Keep an encrypted copy of a folder or a ZIP archive."""
    try:
        files = Folder(content) if isinstance(content, Path) else Archive(content)
        return _register(files, Dataset(**described), actor)
    except (UnreadableFiles, UnreadableLabels, NotEvaluable) as error:
        raise Refused("unreadable", str(error), HTTPStatus.UNPROCESSABLE_ENTITY) from error


def _register(files: Files, dataset: Dataset, actor: str) -> Dataset:
    _require_future(dataset.keep_until)
    reading, events = read_labels(files), read_events(files)
    check_size(len(reading.labels))
    dataset.reading, dataset.images = str(reading), len(reading.labels)
    dataset.people = len(reading.images_per_subject)
    dataset.full_clean()
    dataset.save()
    try:
        places, end = {}, 0
        with chunks.Writer("images", squeeze=False, dataset=dataset) as images:
            for label in reading.labels:
                images.write(data := files.read(label.file))
                places[label.file] = end, (end := end + len(data))
                dataset.synthetic |= label.synthetic or is_synthetic(data)
        index = asdict(reading) | {"places": places, "events": events}
        chunks.write("index", json.dumps(index).encode(), dataset=dataset)
        with exclusive():
            dataset.stored = True
            dataset.save()
            record(actor, "dataset.registered", dataset=dataset.pk, images=dataset.images)
    except BaseException:
        dataset.delete()
        raise
    return dataset


class StoredFiles:
    """A registered data set, as the library reads files."""

    def __init__(self, dataset: Dataset) -> None:
        index = chunks.read_json("index", dataset=dataset)
        labels = [Label(**label) for label in index["labels"]]
        self.reading = Reading(Scheme(index["scheme"]), labels, index["missing"])
        self.events = [Event(*event) for event in index["events"]]
        self._places = index["places"]
        self.names = list(self._places)
        self._chunks = list(dataset.chunks.filter(name="images"))
        self._content = lru_cache(maxsize=1)(chunks.content)  # Images are read in their order.

    def read(self, name: str) -> bytes:
        start, end = self._places[name]
        first, offset = divmod(start, chunks.CHUNK_BYTES)
        spanned = self._chunks[first : end // chunks.CHUNK_BYTES + 1]
        return b"".join(map(self._content, spanned))[offset : offset + end - start]


def view_labels(dataset: Dataset, actor: str) -> Reading:
    """They may hold people's names, so looking is recorded."""
    record(actor, "dataset.labels_viewed", dataset=dataset.pk)
    return StoredFiles(dataset).reading


def set_retention(dataset: Dataset, keep_until: date, actor: str) -> Dataset:
    _require_future(keep_until)
    with exclusive():
        Dataset.objects.filter(pk=dataset.pk).update(keep_until=keep_until)
        record(actor, "dataset.retention_changed", dataset=dataset.pk, until=keep_until)
    dataset.keep_until = keep_until
    return dataset


def erase_dataset(dataset: Dataset, actor: str) -> None:
    with exclusive():
        if Dataset.objects.filter(pk=dataset.pk).delete()[0]:
            record(actor, "dataset.erased", dataset=dataset.pk)
            transaction.on_commit(flush_deleted_rows)


def expire_datasets() -> None:
    abandoned = Q(stored=False, created_at__lt=timezone.now() - ABANDONED_AFTER)
    for dataset in Dataset.objects.filter(abandoned | Q(keep_until__lt=timezone.localdate())):
        erase_dataset(dataset, SYSTEM)


def _require_future(day: date) -> None:
    if day < timezone.localdate():
        raise Refused("invalid", "The day to keep it until has passed.", HTTPStatus.BAD_REQUEST)

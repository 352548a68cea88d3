"""Reading an upload into a preview. Nobody is registered, and no hand measured, as yet."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from http import HTTPStatus
from itertools import islice
from pathlib import PurePosixPath
from typing import IO, TypeVar

from django.utils.text import Truncator

from biometrics.archives import Archive, Files, UnreadableFiles
from biometrics.evaluation.datasets import Label, Reading, UnreadableLabels, read_labels
from biometrics.tables import Row, UnreadableTable
from handweb.audit.log import record
from handweb.capture.intake import Upload, receiving
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.imports.models import File, Import, Outcome, Person, hash_code
from handweb.imports.registering import expect, plan, refuse, subjects_with
from handweb.imports.rows import Options, RowReader, add_consent_from_labels, read_rows
from handweb.imports.running import delete_import
from handweb.policy.models import MAX_SCANS, MIN_SCANS
from handweb.subjects.consent import current_notice

SUBJECT_TABLES = ("subjects.csv", "subjects.xlsx")
LINES_AT_ONCE = 500
IMAGES_AT_ONCE = 50
BYTES_AT_ONCE = 32 * 2**20
CODE_SHOWN = 80
IGNORED_SHOWN = 300

Item = TypeVar("Item")
Progress = Callable[[int, int], None]


def receive_table(data: bytes, name: str, options: Options, actor: str) -> Import:
    """A CSV file or an XLSX workbook of subjects."""
    with _reading():
        rows = read_rows(data)
    with _storing(name, _columns_of(rows), options, actor, has_images=False) as batch:
        _store_people(batch, rows, options)
    return batch


def receive_archive(file: IO[bytes], name: str, options: Options, actor: str) -> Import:
    with _reading():
        return receive_images(Archive(file), name, options, actor)


def receive_images(
    files: Files, name: str, options: Options, actor: str, progress: Progress | None = None
) -> Import:
    """Labelled images, with the subjects.csv that may lie among them."""
    with _reading():
        found = _read_labels(files)
        rows = _rows_among(files)
        reading = f"{found} {_columns_of(rows)}" if rows else str(found)
        everyone = [*rows, *_unlisted(found.labels, rows)]
        if found.table:
            with _naming(found.table):
                add_consent_from_labels(files.read(found.table), everyone)
    with _storing(name, reading, options, actor, has_images=True) as batch:
        people = _store_people(batch, everyone, options)
        wanted = _store_files(batch, found.labels, found.missing, people)
        _store_images(files, wanted, options, progress)
    return batch


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except (UnreadableTable, UnreadableFiles, UnreadableLabels) as error:
        raise Refused("unreadable", str(error), HTTPStatus.UNPROCESSABLE_ENTITY) from None


@contextmanager
def _storing(
    name: str, reading: str, options: Options, actor: str, *, has_images: bool
) -> Iterator[Import]:
    """Many short transactions, so that nobody waits. The import only shows after the last."""
    batch = Import(reading=reading, overwrites=options.overwrites, has_images=has_images)
    batch.sealed_name = batch.seal(name.encode(errors="replace"))
    batch.save(force_insert=True)
    try:
        yield batch
    except BaseException:
        delete_import(batch)
        raise
    with exclusive():
        batch.is_stored = True
        batch.save(update_fields=["is_stored"])
        record(actor, "import.received", batch=batch.pk, all_consented=options.consented)


def _read_labels(files: Files) -> Reading:
    """Unlike a data set, an import may be a single person's folder."""
    folders = PurePosixPath(files.names[0]).parent.parts if files.names else ()
    subjects = subjects_with(folders)
    try:
        return read_labels(files, [name for name in folders if name.lower() in subjects])
    except UnreadableLabels:
        if len(files.names) > 2 * MAX_SCANS:
            raise
        return read_labels(files, folders[-1:])


def _rows_among(files: Files) -> list[Row]:
    tables = [name for name in files.names if PurePosixPath(name).name.lower() in SUBJECT_TABLES]
    if len(tables) > 1:
        raise UnreadableFiles(f"There are two tables, {tables[0]} and {tables[1]}. Keep one.")
    if not tables:
        return []
    with _naming(tables[0]):
        return read_rows(files.read(tables[0]))


@contextmanager
def _naming(table: str) -> Iterator[None]:
    try:
        yield
    except UnreadableTable as error:
        raise UnreadableTable(f"{table}: {error}") from None


def _columns_of(rows: Sequence[Row]) -> str:
    read = ", ".join(rows[0].cells).replace("_", " ")
    ignored = Truncator(", ".join(rows[0].ignored)).chars(IGNORED_SHOWN)
    return f"Columns read: {read}." + (f" Ignored: {ignored}." if ignored else "")


def _unlisted(labels: Sequence[Label], rows: Sequence[Row]) -> list[Row]:
    """A row for each person who has images, and none in the table of subjects."""
    listed = {row["code"].lower() for row in rows}
    unlisted: dict[str, Row] = {}
    for label in labels:
        if label.subject and label.subject.lower() not in listed:
            unlisted.setdefault(label.subject.lower(), _as_row(label, with_table=bool(rows)))
    return list(unlisted.values())


def _as_row(label: Label, with_table: bool) -> Row:
    age = "" if label.age is None else str(label.age)
    cells = {"code": label.subject, "sex": label.sex, "age": age, "groups": label.group}
    # Someone who is missing from a table of subjects is not among its "everyone".
    return Row(0, cells | ({"consent": "no"} if with_table else {}))


def _store_people(batch: Import, rows: Sequence[Row], options: Options) -> dict[str, Person]:
    """Return each code's first line, by the code in lower case."""
    reader, notice = RowReader(rows, options), current_notice()
    by_code: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        by_code[row["code"].lower()].append(row)
    rivals = {code: same for code, same in by_code.items() if code and _disagree(same)}
    first_lines: dict[str, Person] = {}
    for some in _chunks(rows, LINES_AT_ONCE):
        subjects, people = subjects_with(row["code"] for row in some), []
        for row in some:
            code = row["code"].lower()
            person = Person(batch=batch, row=row.number or None, code_hash=hash_code(code))
            person.details = {"code": row["code"][:CODE_SHOWN]}
            try:
                if code in rivals:
                    raise _disagreement(rivals[code])
                details = reader.read(row)
                intended = plan(details, subjects.get(code), options.overwrites, notice)
                if (first := by_code[code][0]) is row:
                    person.details = details
                    expect(person, intended)
                else:
                    person.outcome, person.pending = Outcome.UNCHANGED, False
                    person.describe(person.details | {"message": f"Repeats row {first.number}."})
            except Refused as refusal:
                refuse(person, refusal)
            people.append(person)
            if batch.has_images:
                first_lines.setdefault(code, person)
        with exclusive():
            # The link is for erasure, should the subject's code change meanwhile.
            still_there = subjects_with(row["code"] for row in some) if subjects else {}
            for person, row in zip(people, some, strict=True):
                person.subject = still_there.get(row["code"].lower())
            Person.objects.bulk_create(people)
    return first_lines


def _disagree(rows: list[Row]) -> bool:
    return any(row.cells | {"code": ""} != rows[0].cells | {"code": ""} for row in rows[1:])


def _disagreement(rows: list[Row]) -> Refused:
    numbers = " and ".join(str(row.number) for row in rows[:3])
    return Refused("code_repeated", f"Rows {numbers} have this code, and differ. Keep one.")


def _store_files(
    batch: Import, labels: Sequence[Label], missing: Sequence[str], people: dict[str, Person]
) -> list[tuple[File, Label]]:
    """Return those whose image is wanted."""
    counts = Counter(label.subject.lower() for label in labels)
    lines: list[tuple[File, Label]] = []
    for label in [*labels, *map(Label, missing)]:
        person = people.get(label.subject.lower()) if label.subject else None
        file = File(batch=batch, person=person, outcome=Outcome.ENROLLED)
        file.describe({"file": label.file, "visit": label.visit, "hand": label.hand})
        if len(lines) >= len(labels):
            file.problem, file.message = "missing", "The labels name it, but it isn't here."
        elif person is None:
            file.problem, file.message = "no_subject", "Nothing says whose hand this is."
        elif person.outcome == Outcome.REFUSED:
            file.problem, file.message = "subject_refused", "Its subject was refused."
        elif counts[label.subject.lower()] < MIN_SCANS:
            file.problem = "too_few_scans"
            file.message = f"A subject needs at least {MIN_SCANS} images."
        if file.problem:
            file.outcome, file.pending = Outcome.REFUSED, False
        elif person and person.lacks_consent:
            file.outcome = Outcome.WAITING
        lines.append((file, label))
    for some in _chunks(lines, LINES_AT_ONCE):
        File.objects.bulk_create(file for file, _ in some)
    return [(file, label) for file, label in lines if file.pending]


def _store_images(
    files: Files, wanted: Sequence[tuple[File, Label]], options: Options, progress: Progress | None
) -> None:
    held: list[tuple[File, Label, Upload]] = []
    for done, (file, label) in enumerate(wanted, 1):
        try:
            upload = Upload(files.read(label.file), label.file, label.dpi or options.dpi)
            held.append((file, label, upload))
        except (UnreadableFiles, Refused) as error:
            # The message stays in the clear, so it mustn't name the file.
            message = str(error).replace(label.file, "This file")
            File.objects.filter(pk=file.pk).update(
                outcome=Outcome.REFUSED, pending=False, problem="unreadable", message=message
            )
        size = sum(len(upload.data) for *_, upload in held)
        if len(held) == IMAGES_AT_ONCE or size > BYTES_AT_ONCE or done == len(wanted):
            _save_scans(held)
            held.clear()
            if progress:
                progress(done, len(wanted))


def _save_scans(held: Sequence[tuple[File, Label, Upload]]) -> None:
    with receiving([upload for *_, upload in held], subject=None) as scans:
        for scan, (_, label, _) in zip(scans, held, strict=True):
            scan.synthetic |= label.synthetic
        for scan, (file, *_) in zip(Scan.objects.bulk_create(scans), held, strict=True):
            if not File.objects.filter(pk=file.pk).update(scan=scan):
                scan.delete()  # Its subject has just been erased.


def _chunks(items: Sequence[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk

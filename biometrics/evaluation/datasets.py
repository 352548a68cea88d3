"""Whose hand is in each image of a data set."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path, PurePosixPath, PureWindowsPath

from biometrics.archives import Files, Folder
from biometrics.reading import MAX_DPI, MIN_DPI, may_be_image
from biometrics.tables import Row, UnreadableTable, read_table

LABEL_TABLES = ("labels.csv", "labels.xlsx")
COLUMNS = {
    "file": ("filename", "image", "image name", "path"),
    "subject": ("person", "subject id", "subject code", "code", "identity"),
    "visit": ("session",),
    "hand": ("side",),
    "sex": ("gender",),
    "age": (),
    "group": (),
    "dpi": ("resolution",),
    "synthetic": (),
}
HANDS = {"l": "left", "left": "left", "r": "right", "right": "right"}
SEXES = {"f": "female", "woman": "female", "m": "male", "man": "male", "x": "other"}
OLDEST = 130
# The person, a separator, and the sample's number: mano12_3, 012_3, Ana Novak-2, P7 (2).
PERSON_THEN_SAMPLE = re.compile(r"(.+?)(?:[_\- ]+\d+| ?\(\d+\))")


class Scheme(StrEnum):
    """Where identities came from."""

    TABLE = "the table of labels"
    FOLDERS = "a folder for each person"
    NAMES = "the file names"
    SITE = "the site's enrolments"


class UnreadableLabels(ValueError):
    """Identities could not be read. The message names the cause."""


@dataclass(frozen=True)
class Label:
    """What is known of one image. An empty text means unknown."""

    file: str
    """The name within the folder or archive."""
    subject: str = ""
    visit: str = ""
    hand: str = ""
    """`left` or `right`."""
    sex: str = ""
    age: int | None = None
    group: str = ""
    dpi: float | None = None
    synthetic: bool = False


@dataclass(frozen=True)
class Reading:
    scheme: Scheme
    labels: list[Label]
    """One for every image: in the table's order, or else by name, with 2 before 10."""
    missing: list[str]
    """Files that the table names and the data set lacks."""
    table: str = ""
    """The name of the table of labels, if one was read."""

    @property
    def images_per_subject(self) -> Counter[str]:
        return Counter(label.subject for label in self.labels if label.subject)

    @property
    def unlabelled(self) -> list[str]:
        return [label.file for label in self.labels if not label.subject]

    def __str__(self) -> str:
        counts = self.images_per_subject.values()
        fewest, most = min(counts), max(counts)
        each = f"{most}" if fewest == most else f"{fewest} to {most}"
        text = (
            f"{len(self.labels):,} images of {len(counts):,} "
            f"{'person' if len(counts) == 1 else 'people'} ({each} each), going by {self.scheme}."
        )
        if self.unlabelled:
            text += f" Images with no identity: {len(self.unlabelled):,}."
        if self.missing:
            text += f" Listed but missing: {len(self.missing):,}."
        return text


def read_labels(source: Path | Files, known_people: Collection[str] = ()) -> Reading:
    """Read identities from labels.csv, else from a folder for each person, else from file names.

    A folder around everything is not taken for a person, unless it is among `known_people`.
    Raises UnreadableLabels, or UnreadableFiles for a path that is no folder.
    """
    files = Folder(source) if isinstance(source, Path) else source
    paths = sorted(map(PurePosixPath, files.names), key=_natural_order)
    # An earlier report may lie among the images.
    images = [p for p in paths if may_be_image(p) and p.name != "report.pdf"]
    if not images:
        raise UnreadableLabels("There are no images here.")
    tables = [path for path in paths if path.name.lower() in LABEL_TABLES]
    reading = _from_tables(files, tables, images) if tables else _from_paths(images, known_people)
    if not reading.images_per_subject:
        raise UnreadableLabels(
            "No image has an identity. Add a labels.csv with the columns file and subject, give "
            "each person a folder, or name the files like 012_3.jpg (person, then sample)."
        )
    return reading


def _natural_order(path: PurePosixPath) -> list[tuple[str, int]]:
    runs = re.findall(r"([^0-9]*)([0-9]{0,18})", str(path).casefold())
    return [(text, int(digits or -1)) for text, digits in runs]


def _from_paths(images: Sequence[PurePosixPath], known_people: Collection[str]) -> Reading:
    # Zipping a folder puts it around everything.
    depth = 0
    while len({path.parts[depth] for path in images}) == 1 and all(
        len(path.parts) > depth + 1 and path.parts[depth] not in known_people for path in images
    ):
        depth += 1
    named = [PERSON_THEN_SAMPLE.fullmatch(path.stem) for path in images]
    people = [match[1] if match else "" for match in named]
    folders = [path.parts[depth:-1] for path in images]
    if any(folders) and not _folders_are_visits(folders, people):
        labels = [
            _below_person(Label(str(path), folder[0] if folder else ""), folder[1:])
            for path, folder in zip(images, folders, strict=True)
        ]
        return Reading(Scheme.FOLDERS, labels, [])
    labels = [
        _below_person(Label(str(path), person), folder)
        for path, person, folder in zip(images, people, folders, strict=True)
    ]
    return Reading(Scheme.NAMES, labels, [])


def _folders_are_visits(folders: Sequence[tuple[str, ...]], people: Sequence[str]) -> bool:
    """As in session1/012_3.jpg: each folder mixes people, who outnumber the folders."""
    mixed = defaultdict(set)
    for folder, person in zip(folders, people, strict=True):
        mixed[folder[:1]].add(person)
    return all(people) and all(len(inside) > max(2, len(mixed)) for inside in mixed.values())


def _below_person(label: Label, folders: tuple[str, ...]) -> Label:
    """Further folders name a hand or a visit."""
    hands = [HANDS[name.lower()] for name in folders if name.lower() in HANDS]
    visit = "/".join(name for name in folders if name.lower() not in HANDS)
    return Label(label.file, label.subject, visit, hands[0] if hands else "")


def _from_tables(
    files: Files, tables: Sequence[PurePosixPath], images: Sequence[PurePosixPath]
) -> Reading:
    table = min(tables, key=lambda path: len(path.parts))
    if rivals := [t for t in tables if t != table and len(t.parts) == len(table.parts)]:
        raise UnreadableLabels(
            f"There are two tables of labels, {table} and {rivals[0]}. Keep one."
        )
    finder = _Finder(images, table.parent)
    labels: dict[str, Label] = {}
    missing = []
    try:
        for row in read_table(files.read(str(table)), COLUMNS, required=("file", "subject")):
            if not row["file"]:
                raise UnreadableTable(f"Row {row.number} names no file.")
            found = finder.find(row["file"])
            if len(found) > 1:
                raise UnreadableTable(
                    f"Row {row.number}: “{row['file']}” could be {found[0]} or {found[1]}."
                )
            if not found:
                missing.append(row["file"])
            elif labels.setdefault(found[0], label := _label(found[0], row)) != label:
                raise UnreadableTable(f"Row {row.number} labels {found[0]} again, differently.")
    except UnreadableTable as error:
        raise UnreadableLabels(f"{table.name}: {error}") from error
    if missing and not labels:
        raise UnreadableLabels(f"{table.name}: none of its files is here, {missing[0]} for one.")
    unlisted = [Label(str(path)) for path in images if str(path) not in labels]
    return Reading(Scheme.TABLE, [*labels.values(), *unlisted], missing, str(table))


class _Finder:
    """Finds the image that a row names, in any case and with or without its extension.

    A row may give more folders than the image has, or fewer. Different ones are someone else's.
    """

    def __init__(self, images: Sequence[PurePosixPath], beside: PurePosixPath) -> None:
        self._by_whole: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._by_ending: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for path in images:
            within = path.relative_to(beside) if path.is_relative_to(beside) else path
            for whole, *endings in map(_endings, {str(within), str(within.parent / path.stem)}):
                self._by_whole[whole].append(str(path))
                for ending in endings:
                    self._by_ending[ending].append(str(path))

    def find(self, written: str) -> list[str]:
        whole, *endings = _endings(written)
        tries = [self._by_whole[whole], self._by_ending[whole], *map(self._by_whole.get, endings)]
        return next(filter(None, tries), [])


def _endings(path: str) -> list[tuple[str, ...]]:
    """Its parts, then those without the first, and so on."""
    parts = PureWindowsPath(path.casefold()).parts or ("",)
    return [parts[start:] for start in range(len(parts))]


def _label(file: str, row: Row) -> Label:
    def refusal(column: str, expected: str) -> UnreadableTable:
        return UnreadableTable(f"Row {row.number}: {column} is “{row[column]}”, not {expected}.")

    def number(column: str, lowest: int, highest: int) -> float | None:
        if (value := row.quantity(column, lowest, highest)) is None and row.known(column):
            raise refusal(column, f"a plain number from {lowest} to {highest}")
        return value

    hand, sex, synthetic = row.word("hand"), row.word("sex"), row.answer("synthetic")
    if hand and hand not in HANDS:
        raise refusal("hand", "left or right")
    if synthetic is None:
        raise refusal("synthetic", "true or false")
    age = number("age", 0, OLDEST)
    return Label(
        file,
        subject=row.known("subject"),
        visit=row.known("visit"),
        hand=HANDS.get(hand, ""),
        sex=SEXES.get(sex, sex),
        age=None if age is None else int(age),
        group=row.known("group"),
        dpi=number("dpi", MIN_DPI, MAX_DPI),
        synthetic=synthetic,
    )

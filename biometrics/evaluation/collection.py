"""What happened while hands were collected, which the kept images alone would hide."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

from biometrics.archives import Files
from biometrics.evaluation.datasets import UnreadableLabels
from biometrics.tables import UnreadableTable, read_table, write_csv

EVENTS_FILE = "collection.csv"
REFUSED = "refused"


class Event(NamedTuple):
    event: str
    """`refused` counts as a failure to acquire. Any other word is only tallied."""
    reason: str
    subject: str
    visit: str = ""


def write_events(events: Iterable[Event]) -> bytes:
    return write_csv([Event._fields, *events])


def read_events(files: Files) -> list[Event]:
    """Those of the data set's collection.csv, if it has one."""
    name = next((n for n in files.names if PurePosixPath(n).name.lower() == EVENTS_FILE), None)
    if name is None:
        return []
    try:
        rows = read_table(files.read(name), dict.fromkeys(Event._fields, ()), ("event", "subject"))
    except UnreadableTable as error:
        raise UnreadableLabels(f"{EVENTS_FILE}: {error}") from error
    return [Event(row.word("event"), *map(row.known, Event._fields[1:])) for row in rows]


def tally(events: Sequence[Event]) -> list[tuple[str, str, int]]:
    """Each event and reason, with how often it happened."""
    counts = Counter((event.event, event.reason) for event in events)
    return [(event, reason, count) for (event, reason), count in sorted(counts.items())]

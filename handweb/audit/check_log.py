"""Check an export of handweb's audit log, with nothing but Python.

    python3 check_log.py audit-log.csv [checkpoint.json ...]

Each row's hash is the SHA-256 of its previous_hash, entry, at, actor, action, subject and
details, joined by newlines. This file shares no code with the site, so that it can check the site.
"""

import csv
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

HASHED = ["previous_hash", "entry", "at", "actor", "action", "subject", "details"]


def faults(rows: Iterable[dict[str, str]], checkpoints: list[dict]) -> Iterator[str]:
    last, last_hash = 0, ""
    for row in rows:
        number = int(row["entry"])
        text = "\n".join(row[column] for column in HASHED)
        if hashlib.sha256(text.encode()).hexdigest() != row["hash"]:
            yield f"Entry {number} was edited."
        if number != last + 1:
            yield f"Entry {number} follows {last}: entries were removed, or the export is filtered."
        elif row["previous_hash"] != last_hash:
            yield f"Entry {number} doesn't continue the chain."
        if any(c["entry"] == number and c["hash"] != row["hash"] for c in checkpoints):
            yield f"Entry {number} is not the checkpoint's."
        last, last_hash = number, row["hash"]
    if last < (reached := max([1, *(c["entry"] for c in checkpoints)])):
        yield f"The log ends at entry {last}, before entry {reached}."


def main(export: Path, *checkpoints: Path) -> int:
    with export.open(encoding="utf-8-sig", newline="") as file:
        found = list(
            faults(csv.DictReader(file), [json.loads(c.read_bytes()) for c in checkpoints])
        )
    print("\n".join(found) or "The log is intact.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])) if sys.argv[1:] else __doc__)

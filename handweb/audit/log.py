"""Appending to the audit log."""

from collections.abc import Iterable
from uuid import UUID

from django.utils import timezone

from handweb.audit.models import Entry
from handweb.database import exclusive
from handweb.vault.secret import keyed_hash

# The actors that aren't a user or an API key.
SYSTEM = "system"
COMMAND = "command"


def record(actor: str, action: str, subject: UUID | None = None, **details: object) -> Entry:
    """Append an entry, in the caller's transaction if there is one.

    Entries are kept for good, so `details` may hold ids, counts and codes of ours, and never a
    name, a subject's code or anything else that a person typed.
    """
    return record_each(actor, action, [subject], **details)[0]


def record_each(
    actor: str, action: str, subjects: Iterable[UUID | None], **details: object
) -> list[Entry]:
    """Append the same entry for each of several subjects."""
    # As text, a value comes back from either database's JSON exactly as it was hashed.
    texts = {name: str(value) for name, value in details.items() if value is not None}
    with exclusive(savepoint=False):
        last, previous_hash = end_of_chain()
        entries, now = [], timezone.now()
        for sequence, subject in enumerate(subjects, last + 1):
            entry = Entry(
                sequence, at=now, actor=actor, action=action, subject=subject, details=texts
            )
            entry.hash = previous_hash = entry.hash_after(previous_hash)
            entry.signature = sign(entry.hash)
            entries.append(entry)
        return Entry.objects.bulk_create(entries)


def end_of_chain() -> tuple[int, str]:
    """The last entry's number and hash."""
    return Entry.objects.values_list("sequence", "hash").first() or (0, "")


def sign(entry_hash: str) -> str:
    return keyed_hash("audit", entry_hash.encode())

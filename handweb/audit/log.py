"""Appending to the audit log."""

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
    with exclusive():
        sequence, previous_hash = Entry.objects.values_list("sequence", "hash").first() or (0, "")
        entry = Entry(
            sequence=sequence + 1,
            at=timezone.now(),
            actor=actor,
            action=action,
            subject=subject,
            # As text, a value comes back from either database's JSON exactly as it was hashed.
            details={name: str(value) for name, value in details.items() if value is not None},
        )
        entry.hash = entry.hash_after(previous_hash)
        entry.signature = sign(entry.hash)
        entry.save(force_insert=True)
    return entry


def sign(entry_hash: str) -> str:
    return keyed_hash("audit", entry_hash.encode())

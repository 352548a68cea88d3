"""Checking that no entry was edited, removed or cut off."""

import json
import re
from collections.abc import Callable, Iterator
from http import HTTPStatus
from importlib.resources import files

from django.http import StreamingHttpResponse
from django.utils.crypto import constant_time_compare

from handweb.audit.log import end_of_chain, record, sign
from handweb.audit.models import Entry, Verification
from handweb.audit.reading import BATCH, oldest_first
from handweb.database import exclusive
from handweb.downloads import attachment
from handweb.errors import Refused
from handweb.jobs.queue import enqueue

FAULTS_KEPT = 100
MAX_CHECKPOINT_BYTES = 1000


def export_checkpoint(actor: str) -> StreamingHttpResponse:
    """The chain's end, to be kept where the site can't change it."""
    entry = record(actor, "audit.checkpoint_exported")
    checkpoint = {"entry": entry.sequence, "hash": entry.hash, "at": entry.at.isoformat()}
    return attachment(f"checkpoint-{entry.sequence}.json", [json.dumps(checkpoint).encode()])


def export_checker() -> StreamingHttpResponse:
    script = files("handweb.audit").joinpath("check_log.py")
    return attachment(script.name, [script.read_bytes()])


def start_verification(actor: str, checkpoint: bytes | None = None) -> Verification:
    verification = Verification(actor=actor)
    if checkpoint is not None:
        verification.checkpoint_entry, verification.checkpoint_hash = _read(checkpoint)
    with exclusive():
        verification.save()
        verification.job = enqueue("verify_log", verification.pk, actor=actor)
        verification.save(update_fields=["job"])
    return verification


def _read(checkpoint: bytes) -> tuple[int, str]:
    try:
        content = json.loads(checkpoint[:MAX_CHECKPOINT_BYTES])
    except (ValueError, RecursionError):
        content = None
    match content:
        case {"entry": int(entry), "hash": str(digest)}:
            if 0 < entry < 2**63 and re.fullmatch("[0-9a-f]{64}", digest):
                return entry, digest
    message = "This is not a checkpoint. Choose a file named like checkpoint-1234.json."
    raise Refused("invalid", message, HTTPStatus.BAD_REQUEST)


def verify(verification: Verification, progress: Callable[[float, str], None]) -> None:
    """Read the whole chain, and fill in the result. The caller saves it."""
    for fault in _faults(verification, progress):
        verification.fault_count += 1
        if len(verification.faults) < FAULTS_KEPT:
            verification.faults.append(fault)
    verification.intact = not verification.fault_count


def _faults(verification: Verification, progress: Callable[[float, str], None]) -> Iterator[str]:
    end, _ = end_of_chain()
    checkpoint = verification.checkpoint_entry
    previous, previous_hash = 0, ""
    for entry in oldest_first(Entry.objects.all(), end):
        number = entry.sequence
        if number == previous + 2:
            yield f"Entry {number - 1} is missing."
        elif number != previous + 1:
            yield f"Entries {previous + 1} to {number - 1} are missing."
        elif entry.hash != entry.hash_after(previous_hash):
            yield f"Entry {number} was edited: it no longer gives its hash."
        if not constant_time_compare(entry.signature, sign(entry.hash)):
            yield f"Entry {number} was rewritten by someone without the site's key."
        if number == checkpoint and entry.hash != verification.checkpoint_hash:
            yield (
                f"Entry {number} is not the checkpoint's. The log was cut off or rewritten "
                "before it, or the checkpoint is another site's."
            )
        previous, previous_hash = number, entry.hash
        verification.entries += 1
        if verification.entries % BATCH == 0:
            progress(number / end, f"{number:,} of {end:,} entries")
    if checkpoint and checkpoint > end:
        yield f"The log was cut off: it ends at entry {end}, but the checkpoint is of {checkpoint}."

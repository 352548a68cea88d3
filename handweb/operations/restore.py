"""Bringing a backup back, without anyone who has been erased or shut out since."""

import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from cryptography.exceptions import InvalidTag
from django.core import serializers
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Model

from handweb.accounts.models import ApiKey, User
from handweb.audit.log import COMMAND, record
from handweb.errors import Refused
from handweb.folders import write_secret
from handweb.operations.backup import FORMAT, Say, passphrase_key
from handweb.operations.base import migrate, restore_journal
from handweb.operations.rows import replace_rows, require_known
from handweb.privacy.erasure import erase_subject
from handweb.privacy.models import Receipt
from handweb.subjects.models import Subject
from handweb.vault import cipher, keys
from handweb.vault.inventory import files_and_owners, stored_names
from handweb.vault.rotation import retired_keys, rewrap_under_newest_key
from handweb.vault.secret import open_vault

KEY_BYTES = 32


def restore(path: Path, ask_passphrase: Callable[[], str], replace: bool, say: Say) -> int:
    """Return how many erasures were repeated. Nothing changes until the backup proves whole."""
    try:
        with ZipFile(path) as archive:
            say("Checking the backup...")
            if archive.testzip() is not None:
                raise BadZipFile
            manifest = json.loads(archive.read("manifest.json"))
            if manifest["format"] > FORMAT:
                raise Refused("too_new", "This backup is from a newer handweb. Upgrade first.")
            manifest["migrations"] = [tuple(node) for node in manifest["migrations"]]
            require_known(manifest["migrations"])
            site_keys, backup_key = _find_keys(manifest, ask_passphrase)
            _start_journal(replace)
            say("Restoring...")
            keys.save_site_keys(site_keys, replace=True)
            replace_rows(manifest["migrations"], _chunks(archive, manifest, backup_key))
            _replace_files(archive)
    except (BadZipFile, KeyError, json.JSONDecodeError):
        raise Refused("damaged", f"{path} is damaged, or is not a backup of handweb.") from None
    migrate()
    if len(site_keys) > 1:
        rewrap_under_newest_key()
    open_vault()
    journal = serializers.deserialize("json", restore_journal().read_text(encoding="ascii"))
    since = [entry.object for entry in journal]
    repeated = _repeat_erasures([row for row in since if isinstance(row, Receipt)])
    _keep_access(since)
    for name, owner in files_and_owners():
        if owner is None:
            default_storage.delete(name)
    record(COMMAND, "site.restored", backup_of=manifest["made_at"], erasures_repeated=repeated)
    restore_journal().unlink()
    return repeated


def _find_keys(manifest: dict[str, Any], ask: Callable[[], str]) -> tuple[list[bytes], bytes]:
    """Return the site's keys, among which one that is here stays first, and the backup's own."""
    present = keys.site_keys() if keys.key_file().exists() else []

    def candidates() -> Iterator[list[bytes]]:
        yield [*present, *retired_keys()]
        if "site_keys" in manifest:
            lock = passphrase_key(ask(), bytes.fromhex(manifest["salt"]))
            try:
                carried = cipher.decrypt(lock, bytes.fromhex(manifest["site_keys"]))
            except InvalidTag:
                raise Refused("wrong_passphrase", "That is not this backup's passphrase.") from None
            yield [carried[at : at + KEY_BYTES] for at in range(0, len(carried), KEY_BYTES)]

    for ring in candidates():
        for key in ring:
            with suppress(InvalidTag):
                backup_key = cipher.decrypt(key, bytes.fromhex(manifest["backup_key"]))
                return list(dict.fromkeys([*present, *ring])), backup_key
    raise keys.KeyProblem(
        f"This backup doesn't carry its key, and no key in {keys.key_file().parent} opens it. "
        "Copy the old site's site.key there."
    )


def _start_journal(replace: bool) -> None:
    """Write down the site's erasures and who has access, to outlive its database and a crash."""
    if restore_journal().exists():
        return
    rows: list[Model] = []
    if connection.introspection.table_names():
        migrate()
        if not replace and (Subject.objects.exists() or User.objects.exists()):
            message = "This site holds data, which a restore would delete. Add --replace to go on."
            raise Refused("site_exists", message)
        revoked = ApiKey.objects.exclude(revoked_at=None)
        rows = [*Receipt.objects.all(), *User.objects.all(), *revoked]
    write_secret(restore_journal(), serializers.serialize("json", rows))


def _chunks(archive: ZipFile, manifest: dict[str, Any], key: bytes) -> Iterator[bytes]:
    for number in range(1, manifest["chunks"] + 1):
        yield zlib.decompress(cipher.decrypt(key, archive.read(f"rows/{number}")))


def _replace_files(archive: ZipFile) -> None:
    for name in list(stored_names()):
        default_storage.delete(name)
    entries = (entry for entry in archive.namelist() if entry.startswith("files/"))
    for name, entry in {entry.split("/", 2)[2]: entry for entry in entries}.items():
        with archive.open(entry) as file:
            default_storage.save(name, File(file))


def _repeat_erasures(receipts: list[Receipt]) -> int:
    repeated = 0
    for receipt in receipts:
        if subject := Subject.objects.filter(pk=receipt.subject).first():
            erase_subject(subject, COMMAND, Receipt.Reason(receipt.reason))
            repeated += 1
        # The first receipt may be in someone's hands, and an older backup may be restored later.
        receipt.save_base(raw=True)
    return repeated


def _keep_access(rows: list[Model]) -> None:
    """A leaked key, an old password or a former colleague must not get in again."""
    for row in rows:
        if isinstance(row, ApiKey):
            ApiKey.objects.filter(hash=row.hash).update(revoked_at=row.revoked_at)
        elif isinstance(row, User):
            User.objects.filter(username=row.username).update(
                password=row.password, role=row.role, is_active=row.is_active
            )

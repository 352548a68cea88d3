"""The backup file: a ZIP in which everything but the manifest is encrypted.

`manifest.json` gives the format, the migrations, and the backup's own key wrapped by the site's.
`rows/N` are chunks of tables. `files/1/NAME` and `files/2/NAME` are stored files, as copied before
and after the database's snapshot began.
"""

import json
import os
import shutil
import tempfile
import unicodedata
import zlib
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt
from django.core.files.storage import default_storage
from django.utils import timezone

from handweb.audit.log import COMMAND, record
from handweb.errors import Refused
from handweb.operations.rows import dump_rows, latest_migrations, snapshot
from handweb.vault import cipher, keys
from handweb.vault.inventory import stored_names

FORMAT = 1
SHORTEST_PASSPHRASE = 12

Say = Callable[[str], None]


def passphrase_key(passphrase: str, salt: bytes) -> bytes:
    # Another machine's keyboard may compose the same letters differently.
    typed = unicodedata.normalize("NFKC", passphrase).encode()
    return Scrypt(salt, length=32, n=2**17, r=8, p=1).derive(typed)


def write_backup(path: Path, passphrase: str | None, say: Say) -> None:
    """Write the whole site to a new file, while it runs. With a passphrase, its key too."""
    if path.exists():
        raise Refused("exists", f"{path} exists already. Give the backup a new name.")
    if passphrase is not None and len(passphrase) < SHORTEST_PASSPHRASE:
        raise Refused("invalid", f"A passphrase needs {SHORTEST_PASSPHRASE} characters or more.")
    # Until it is whole it has another name, so that nobody trusts half a backup.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.") as drafts:
        with (draft := Path(drafts, "draft")).open("wb") as file:
            with ZipFile(file, "w") as archive:
                _fill(archive, passphrase, say)
            os.fsync(file.fileno())
        draft.chmod(0o600)
        draft.rename(path)
    record(COMMAND, "site.backed_up", with_key=passphrase is not None)


def _fill(archive: ZipFile, passphrase: str | None, say: Say) -> None:
    backup_key, copied = cipher.new_key(), dict[str, tuple[datetime, int]]()
    # Files are copied on both sides of the snapshot's start. The first pass has those that are
    # deleted soon after it, and the second, which is quick, those that were written just before.
    say("Copying files...")
    _copy_files(archive, "files/1/", copied)
    with snapshot():
        made_at = timezone.now()
        _copy_files(archive, "files/2/", copied)
        say("Copying the database...")
        chunks = 0
        for chunks, chunk in enumerate(dump_rows(), 1):
            archive.writestr(f"rows/{chunks}", cipher.encrypt(backup_key, zlib.compress(chunk, 1)))
    manifest: dict[str, Any] = {
        "format": FORMAT,
        "made_at": made_at.isoformat(),
        "migrations": latest_migrations(),
        "chunks": chunks,
        "backup_key": keys.wrap(backup_key).hex(),
    }
    if passphrase is not None:
        salt = os.urandom(16)
        locked = cipher.encrypt(passphrase_key(passphrase, salt), b"".join(keys.site_keys()))
        manifest |= {"salt": salt.hex(), "site_keys": locked.hex()}
    archive.writestr("manifest.json", json.dumps(manifest))


def _copy_files(archive: ZipFile, prefix: str, copied: dict[str, tuple[datetime, int]]) -> None:
    for name in stored_names():
        with suppress(FileNotFoundError):  # Erased since it was listed.
            version = default_storage.get_modified_time(name), default_storage.size(name)
            if copied.get(name) != version:
                with (
                    default_storage.open(name) as file,
                    archive.open(prefix + name, "w", force_zip64=True) as entry,
                ):
                    shutil.copyfileobj(file, entry)
                copied[name] = version

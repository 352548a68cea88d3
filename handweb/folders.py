"""Where a site keeps its data and, apart from them, its keys."""

import hashlib
import os
import tempfile
from contextlib import suppress
from pathlib import Path


def data_folder() -> Path:
    home = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return Path(os.environ.get("HANDWEB_DATA") or home / "handweb" / "site").expanduser().resolve()


def config_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "handweb").expanduser()


def keys_folder() -> Path:
    """Return a folder outside the data folder, so that a copy of the data alone opens nothing."""
    data = data_folder()
    name = f"{data.name}-{hashlib.sha256(bytes(data)).hexdigest()[:8]}"
    return Path(os.environ.get("HANDWEB_KEYS") or config_folder() / name).expanduser().resolve()


def write_secret(path: Path, text: str, *, replace: bool = False) -> None:
    """Write a file that only its owner can read. Nobody ever sees it half written."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with os.fdopen(descriptor, "w", encoding="ascii") as file:
        file.write(text)
        file.flush()
        os.fsync(descriptor)
    if replace:
        Path(draft).replace(path)
        return
    # Of several processes that start together, the first to link wins and all read its secret.
    with suppress(FileExistsError):
        os.link(draft, path)
    Path(draft).unlink()

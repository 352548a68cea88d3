"""The site's key, which wraps the key of every encrypted row.

Its file holds one key a line, newest first. There is more than one only during a rotation.
"""

from contextlib import suppress
from functools import cache
from pathlib import Path

from cryptography.exceptions import InvalidTag
from django.conf import settings

from handweb.folders import write_secret
from handweb.vault.cipher import decrypt, encrypt


class KeyProblem(Exception):
    """The site's key is missing or wrong. The message says what to do."""


def key_file() -> Path:
    return settings.KEYS / "site.key"


@cache
def site_keys() -> list[bytes]:
    return read_keys(key_file())


def read_keys(file: Path) -> list[bytes]:
    try:
        keys = [bytes.fromhex(line) for line in file.read_text(encoding="ascii").split()]
    except FileNotFoundError:
        raise KeyProblem(
            f"The site's key is missing: there is no {file}. Put it back, or set "
            "HANDWEB_KEYS to the folder that holds it. No scan can be read without it."
        ) from None
    except ValueError:
        keys = []
    if not keys or any(len(key) != 32 for key in keys):
        raise KeyProblem(f"{file} is damaged: it holds no key. Put back a copy of it.")
    return keys


def save_site_keys(keys: list[bytes], *, replace: bool = False) -> None:
    write_secret(key_file(), "".join(f"{key.hex()}\n" for key in keys), replace=replace)
    site_keys.cache_clear()


def wrap(key: bytes) -> bytes:
    return encrypt(site_keys()[0], key)


def unwrap(wrapped: bytes | memoryview) -> bytes:
    for site_key in site_keys():
        with suppress(InvalidTag):
            return decrypt(site_key, wrapped)
    raise KeyProblem(
        f"{key_file()} is not the key that this site's data was encrypted with. Put the right "
        "one back, or set HANDWEB_KEYS to the folder that holds it."
    )

"""Opening the vault at start-up, and hashes that only this site can compute."""

import hmac
from functools import cache

from handweb.database import exclusive
from handweb.vault import cipher, keys
from handweb.vault.models import SiteSecret


def open_vault() -> None:
    """Check the site's key, or raise KeyProblem. Only a site that never had one is given one."""
    with exclusive():
        if not SiteSecret.objects.exists():
            keys.save_site_keys([cipher.new_key()])
            SiteSecret.objects.create(pk=1)
    site_secret.cache_clear()
    site_secret()


@cache
def site_secret() -> bytes:
    return SiteSecret.objects.get().key


def keyed_hash(purpose: str, data: bytes) -> str:
    """Return a hash that can't be computed without the site's key, and outlasts its rotation."""
    return hmac.digest(site_secret(), purpose.encode() + b"\0" + data, "sha256").hex()

"""AES-256-GCM, with a random nonce in front of each message."""

import os

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

NONCE_BYTES = 12


def new_key() -> bytes:
    return AESGCM.generate_key(256)


def encrypt(key: bytes, data: bytes) -> bytes:
    nonce = os.urandom(NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, data, None)


def decrypt(key: bytes, sealed: bytes | memoryview) -> bytes:
    """Return the data, or raise InvalidTag if the key is wrong or a byte has changed."""
    view = memoryview(sealed).cast("B")
    return AESGCM(key).decrypt(view[:NONCE_BYTES], view[NONCE_BYTES:], None)

from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import class_prepared, post_delete
from django.dispatch import receiver

from handweb.vault import cipher, keys


def new_wrapped_key() -> bytes:
    return keys.wrap(cipher.new_key())


def unseal_with(wrapped_key: bytes | memoryview, sealed: bytes | memoryview) -> bytes:
    """Open a column of a row that was fetched as bare values."""
    return cipher.decrypt(keys.unwrap(wrapped_key), sealed)


class Sealed(models.Model):
    """A row with a key of its own, for its encrypted columns and files.

    Deleting the row destroys the key, so a file that outlives it can't be read. Files are named
    by the primary key, which must therefore be set before the first is written.
    """

    wrapped_key = models.BinaryField(default=new_wrapped_key)

    class Meta:
        abstract = True

    def file_parts(self) -> Iterable[str]:
        """Name every file that this row may have, so that they are deleted with it."""
        return ()

    @cached_property
    def key(self) -> bytes:
        return keys.unwrap(self.wrapped_key)

    def seal(self, data: bytes) -> bytes:
        return cipher.encrypt(self.key, data)

    def unseal(self, sealed: bytes | memoryview) -> bytes:
        return cipher.decrypt(self.key, sealed)

    def file_name(self, part: str) -> str:
        return f"{self._meta.model_name}/{str(self.pk)[-2:]}/{self.pk}.{part}"

    def write_file(self, part: str, data: bytes) -> None:
        default_storage.save(self.file_name(part), ContentFile(self.seal(data)))

    def read_file(self, part: str) -> bytes:
        with default_storage.open(self.file_name(part)) as file:
            return self.unseal(file.read())

    def delete_files(self) -> None:
        """Delete the row's files once the current transaction has committed."""
        for part in self.file_parts():
            transaction.on_commit(partial(default_storage.delete, self.file_name(part)))


def delete_files_of(instance: Sealed, **_: Any) -> None:
    instance.delete_files()


@receiver(class_prepared)
def delete_files_with_their_rows(sender: type[models.Model], **_: Any) -> None:
    if issubclass(sender, Sealed):
        post_delete.connect(delete_files_of, sender=sender)


class SiteSecret(Sealed):
    """The one row whose key makes keyed hashes, and which shows that the site's key is right."""

    def __str__(self) -> str:
        return "The site's secret"

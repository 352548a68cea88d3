"""Replacing the site's key. Only rows' own keys are wrapped anew, so no file is touched."""

from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.utils import timezone

from handweb.database import flush_deleted_rows
from handweb.folders import write_secret
from handweb.vault import cipher, keys
from handweb.vault.inventory import sealed_models


def rotate_key() -> Path:
    """Return the file in which the old key is kept, for the backups that were made with it."""
    retired = settings.KEYS / f"retired-{timezone.now():%Y%m%dT%H%M%S%f}.key"
    write_secret(retired, keys.key_file().read_text(encoding="ascii"))
    # Until the last row is rewrapped the file holds both keys, so a crash loses nothing.
    keys.save_site_keys([cipher.new_key(), *keys.site_keys()], replace=True)
    rewrap_under_newest_key()
    return retired


def retired_keys() -> list[bytes]:
    return [key for file in settings.KEYS.glob("retired-*.key") for key in keys.read_keys(file)]


def rewrap_under_newest_key() -> None:
    quote = connection.ops.quote_name
    with transaction.atomic(), connection.cursor() as cursor:
        for model in sealed_models():
            table, id_field = model._meta.db_table, model._meta.pk
            rows = model._default_manager.order_by().values_list("pk", "wrapped_key")
            # bulk_update() builds one CASE for each row, and takes a hundred times as long.
            cursor.executemany(
                f"UPDATE {quote(table)} SET wrapped_key = %s "
                f"WHERE {quote(str(id_field.column))} = %s",
                [
                    (keys.wrap(keys.unwrap(wrapped)), id_field.get_db_prep_value(pk, connection))
                    for pk, wrapped in rows
                ],
            )
    flush_deleted_rows()
    keys.save_site_keys(keys.site_keys()[:1], replace=True)

"""The site's tables as JSON that either database can load."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.apps import apps
from django.apps.registry import Apps
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model

from handweb.errors import Refused

ROWS_A_CHUNK = 500

Migrations = list[tuple[str, str]]


def _site_labels() -> set[str]:
    """Sessions and sign-in lockouts, which are other apps', aren't worth keeping."""
    return {app.label for app in apps.get_app_configs() if app.name.startswith("handweb.")}


def _site_models(registry: Apps) -> list[type[Model]]:
    models = registry.get_models(include_auto_created=True)
    labels = _site_labels()
    return [model for model in models if model._meta.app_label in labels]


def latest_migrations() -> Migrations:
    labels = _site_labels()
    return [node for node in MigrationLoader(None).graph.leaf_nodes() if node[0] in labels]


@contextmanager
def snapshot() -> Iterator[None]:
    """Read the database as it is at this moment, holding up no writer as `atomic` would."""
    begin = "BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ"
    with connection.cursor() as cursor:
        cursor.execute(begin)
        try:
            cursor.execute("SELECT 1 FROM django_migrations")  # The first read fixes the moment.
            cursor.fetchall()
            yield
        finally:
            cursor.execute("ROLLBACK")


def dump_rows() -> Iterator[bytes]:
    for model in _site_models(apps):
        columns = [field.attname for field in model._meta.concrete_fields]
        rows = model._base_manager.order_by().values_list(*columns).iterator(ROWS_A_CHUNK)
        while chunk := list(islice(rows, ROWS_A_CHUNK)):
            table = {"model": model._meta.label, "columns": columns, "rows": chunk}
            yield json.dumps(table, default=_as_text).encode()


def _as_text(value: object) -> str:
    """What the value's field reads back with `to_python`."""
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def require_known(migrations: Migrations) -> None:
    if not set(migrations) <= set(MigrationLoader(None).graph.nodes):
        raise Refused("too_new", "This backup is from a newer handweb. Upgrade, then restore it.")


def replace_rows(migrations: Migrations, chunks: Iterator[bytes]) -> None:
    """Rebuild the tables as they were at `migrations`, and fill them."""
    _drop_tables()
    registry = MigrationExecutor(connection).migrate(migrations).apps
    with transaction.atomic(), connection.cursor() as cursor:
        for chunk in chunks:
            _insert(cursor, registry, **json.loads(chunk))
        for statement in connection.ops.sequence_reset_sql(no_style(), _site_models(registry)):
            cursor.execute(statement)


def _drop_tables() -> None:
    ours = connection.introspection.django_table_names(only_existing=True)
    with connection.schema_editor() as editor:
        for table in {*ours, "django_migrations"} & set(connection.introspection.table_names()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})


def _insert(cursor: Any, registry: Apps, model: str, columns: list[str], rows: list[Any]) -> None:
    """In SQL, because a model's defaults and automatic dates must not replace what was kept."""
    meta, quote = registry.get_model(model)._meta, connection.ops.quote_name
    fields = [meta.get_field(column) for column in columns]
    names, marks = ", ".join(quote(f.column) for f in fields), ", ".join(["%s"] * len(fields))
    cursor.executemany(
        f"INSERT INTO {quote(meta.db_table)} ({names}) VALUES ({marks})",
        [
            [
                None
                if value is None
                else field.get_db_prep_save(field.to_python(value), connection)
                for field, value in zip(fields, row, strict=True)
            ]
            for row in rows
        ],
    )

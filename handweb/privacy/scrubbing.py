"""Clearing what SQLite's files still hold of rows that were deleted.

`secure_delete` overwrites a row where it lies, but not the copies that were left in a page's
unused space when the row was moved. Now and then a name survives that way, so the tables that
hold names are emptied, which zeroes their pages and indexes, and are filled again.
"""

from django.db import connection
from django.db.models import Max

from handweb.database import exclusive, flush_deleted_rows
from handweb.privacy.models import Receipt
from handweb.subjects.models import Consent, Subject

HOLDING_NAMES = (Subject, Consent)
# Beyond this many subjects, a request would wait noticeably. The scheduler scrubs instead.
QUICK_UP_TO = 5000


def scrub() -> None:
    """Scrub if anyone was erased since the last time. It is repeated if a reader holds on."""
    unscrubbed = Receipt.objects.filter(flushed=False)
    if (latest := unscrubbed.aggregate(latest=Max("at"))["latest"]) is None:
        return
    if connection.vendor == "sqlite":
        _rewrite_tables()
    if flush_deleted_rows():
        unscrubbed.filter(at__lte=latest).update(flushed=True)


def scrub_if_quick() -> None:
    if Subject.objects.count() <= QUICK_UP_TO:
        scrub()


def _rewrite_tables() -> None:
    # With foreign keys on, DELETE would go row by row, and leave each tree's first page as it is.
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        cursor.execute("PRAGMA temp_store = MEMORY")
        (usual_cache,) = cursor.execute("PRAGMA cache_size").fetchone()
        cursor.execute("PRAGMA cache_size = -200000")  # In KiB. Indexes are filled in random order.
        try:
            with exclusive():
                for table in (model._meta.db_table for model in HOLDING_NAMES):
                    cursor.execute(f"CREATE TEMP TABLE kept AS SELECT * FROM {table}")
                    cursor.execute(f"DELETE FROM {table}")
                    cursor.execute(f"INSERT INTO {table} SELECT * FROM kept")
                    cursor.execute("DROP TABLE kept")
        finally:
            cursor.execute(f"PRAGMA cache_size = {usual_cache}")

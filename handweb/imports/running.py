"""Starting an import, and getting rid of it."""

from datetime import timedelta
from http import HTTPStatus

from django.db.models import Q, QuerySet
from django.utils import timezone

from handweb.audit.log import SYSTEM, record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.imports.models import KEPT_FOR, File, Import, Outcome, unclaimed_scans
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue, stop

# No upload takes this long to store, so the process that was storing it has died.
STORED_WITHIN = timedelta(hours=6)
DELETED_AT_ONCE = 1000


def imports() -> QuerySet[Import]:
    return Import.objects.filter(is_stored=True).select_related("job")


def start_import(batch: Import, actor: str) -> Import:
    """Carry out a preview, go on after a stop, or try the images that have been waiting."""
    with exclusive():
        if (current := imports().filter(pk=batch.pk).first()) is None:
            raise Refused("not_found", "This import has been deleted.", HTTPStatus.NOT_FOUND)
        if current.state != Import.State.RUNNING:
            current.files.filter(outcome=Outcome.WAITING).update(pending=True)
            current.job = enqueue("run_import", batch.pk, actor=actor)
            current.save(update_fields=["job"])
            record(actor, "import.started", batch=batch.pk)
    return current


def discard_import(batch: Import, actor: str) -> None:
    """Delete the results and any waiting images. Whoever was registered or enrolled stays."""
    record(actor, "import.deleted", batch=batch.pk)
    delete_import(batch)


def delete_import(batch: Import) -> None:
    with exclusive():
        stop(Job.objects.filter(kind="run_import", target=str(batch.pk)), Job.State.CANCELLED)
        Import.objects.filter(pk=batch.pk).update(is_stored=False)
    # A little at a time: one transaction for 100,000 rows would hold up every desk.
    while ids := list(batch.files.values_list("pk", flat=True)[:DELETED_AT_ONCE]):
        with exclusive():
            files = File.objects.filter(pk__in=ids)
            unclaimed_scans(files).delete()
            files.delete()
    while ids := list(batch.people.values_list("pk", flat=True)[:DELETED_AT_ONCE]):
        with exclusive():
            batch.people.filter(pk__in=ids).delete()
    Import.objects.filter(pk=batch.pk).delete()


def expire_imports() -> None:
    now = timezone.now()
    old = Q(created_at__lt=now - KEPT_FOR) | Q(is_stored=False, created_at__lt=now - STORED_WITHIN)
    for batch in Import.objects.filter(old).exclude(job__state__in=Job.ACTIVE):
        discard_import(batch, SYSTEM)

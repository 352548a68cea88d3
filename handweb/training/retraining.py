"""Starting a retraining, by hand or once the gallery has settled."""

from datetime import timedelta

from django.utils import timezone

from handweb.audit.log import SYSTEM, record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.gallery.hands import current_version, outdated_hands
from handweb.jobs.queue import enqueue
from handweb.training import selection
from handweb.training.models import Member, ModelVersion, Unsettled

SETTLE = timedelta(minutes=2)
AUTOMATIC_VERSIONS_KEPT = 20


def in_training() -> ModelVersion | None:
    return ModelVersion.objects.filter(state=ModelVersion.State.TRAINING).first()


def retrain(actor: str, **settings: int) -> ModelVersion:
    """Fix a new version's data, and train it in the background. It won't go live by itself.

    The settings are `starts`, `epochs` and `seed`.
    """
    with exclusive():
        if running := in_training():
            raise Refused("already_training", f"{running} is being trained. Wait, or cancel it.")
        members = selection.pick_hands(selection.MOST_HANDS)
        if _too_few(members):
            raise Refused("too_few_subjects", "Retraining needs at least two enrolled subjects.")
        version = ModelVersion.objects.create(
            actor=actor,
            basis=current_version(),
            hands=len(members),
            scans=sum(len(member.scans) for member in members),
            data_checksum=selection.checksum(members),
            synthetic=selection.any_synthetic(members),
            **settings,
        )
        selection.choose_calibration_people(members, version.seed)
        for member in members:
            member.version = version
        Member.objects.bulk_create(members)
        version.job = enqueue("retrain", version.number, actor=actor)
        version.save(update_fields=["job"])
        Unsettled.objects.all().delete()
        record(actor, "retraining.started", version=version.number, hands=version.hands)
    return version


def retrain_if_settled() -> None:
    """Retrain when the gallery has changed, and then been left alone for a while."""
    settled = Unsettled.objects.filter(changed_at__lte=timezone.now() - SETTLE)
    if not settled.exists() or outdated_hands().exists():
        return
    members = selection.pick_hands(selection.MOST_HANDS)
    with exclusive():
        if in_training() or not settled.delete()[0]:
            return
        whole = ModelVersion.objects.usable().filter(classifiers_erased=False)
        known = whole.filter(data_checksum=selection.checksum(members)).exists()
        if not (known or _too_few(members)):
            retrain(SYSTEM)
            _prune()


def _too_few(members: list[Member]) -> bool:
    return len({member.subject_id for member in members}) < 2


def _prune() -> None:
    """Versions that someone asked for, or that were ever live, are kept for good."""
    unused = ModelVersion.objects.filter(actor=SYSTEM, activations=None)
    old = list(unused.values_list("pk", flat=True)[AUTOMATIC_VERSIONS_KEPT:])
    ModelVersion.objects.filter(pk__in=old).delete()

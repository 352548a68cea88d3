"""Enrolled hands and their samples."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from django.db.models import Max, QuerySet

from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching import Parameters, Template
from biometrics.matching.search import search_vector
from handweb.audit.log import record
from handweb.capture.models import Scan
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.gallery.models import EnrolledHand, Sample, UsedImage
from handweb.subjects.models import Subject
from handweb.vault.models import unseal_with


@cache
def current_version() -> str:
    return f"{EXTRACTOR_VERSION}:{Parameters.shipped().checksum[:12]}"


def outdated_hands() -> QuerySet[EnrolledHand]:
    """The hands that wait to be rebuilt after an upgrade."""
    return EnrolledHand.objects.exclude(version__in=["", current_version()])


def usable_samples() -> QuerySet[Sample]:
    """The samples that recognition compares with."""
    return Sample.objects.filter(flagged=False, scan__measured__version=EXTRACTOR_VERSION)


def templates_of(hand_ids: Iterable[int]) -> dict[int, list[Template]]:
    """Each hand's templates, in its samples' order. A hand with none is left out."""
    # Bare values: building model instances would cost more than comparing the templates does.
    rows = (
        usable_samples()
        .filter(hand__in=list(hand_ids))
        .values_list("hand", "scan__measured__wrapped_key", "scan__measured__sealed_template")
    )
    templates = defaultdict(list)
    for hand_id, wrapped_key, sealed in rows:
        templates[hand_id].append(Template.from_bytes(unseal_with(wrapped_key, sealed)))
    return dict(templates)


def add_samples(
    subject: Subject, side: str, scans: Iterable[tuple[Scan, bool]], visit: int | None = None
) -> int:
    """Enrol measured scans, each with whether it is flagged. Return their visit's number."""
    hand, _ = EnrolledHand.objects.get_or_create(subject=subject, side=side)
    visit = visit or (hand.samples.aggregate(last=Max("visit"))["last"] or 0) + 1
    samples = Sample.objects.bulk_create(
        Sample(hand=hand, scan=scan, visit=visit, flagged=flagged) for scan, flagged in scans
    )
    UsedImage.objects.bulk_create(UsedImage(subject=subject, digest=s.scan.digest) for s in samples)
    if any(sample.scan.synthetic for sample in samples):
        Subject.objects.filter(pk=subject.pk).update(synthetic=True)
    refresh_hand(hand)
    return visit


def refresh_hand(hand: EnrolledHand) -> None:
    """Bring a hand's search vector up to date with its samples. Call it in a transaction."""
    if templates := templates_of([hand.pk]).get(hand.pk):
        vector = search_vector(templates, Parameters.shipped())
        hand.sealed_vector = hand.seal(vector.astype("<f4").tobytes())
        hand.version = current_version()
    else:
        hand.sealed_vector, hand.version = b"", ""
    hand.save()


def drop_sample(sample: Sample, actor: str) -> None:
    """Delete a bad sample, with its image."""
    with exclusive():
        hand = EnrolledHand.objects.filter(samples=sample).first()
        if hand is None:
            return
        if not hand.samples.filter(flagged=False).exclude(pk=sample.pk).exists():
            raise Refused("last_sample", "This is the hand's last sample. Enrol it again instead.")
        record(actor, "sample.dropped", hand.subject_id, scan=sample.scan_id)
        Scan.objects.filter(pk=sample.scan_id).delete()
        if hand.version == current_version():
            refresh_hand(hand)

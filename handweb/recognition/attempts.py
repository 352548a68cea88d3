"""Starting a verification or an identification. A worker decides it."""

from handweb.capture.intake import Origin, receiving, submit
from handweb.capture.models import Scan
from handweb.errors import Refused
from handweb.recognition.models import Attempt
from handweb.subjects.consent import require_recognisable
from handweb.subjects.models import Group, Subject


def require_verifiable(subject: Subject) -> None:
    if not Subject.objects.recognisable().filter(pk=subject.pk, hands__isnull=False).exists():
        require_recognisable(subject)
        raise Refused("not_enrolled", "This subject has no enrolled hand. Enrol them first.")


def start_verification(subject: Subject, origin: Origin, actor: str) -> Attempt:
    with receiving([origin], subject) as [scan]:
        require_verifiable(subject)
        return _start(Attempt(kind=Attempt.Kind.VERIFY, subject=subject, actor=actor), scan)


def start_identification(origin: Origin, actor: str, group: Group | None = None) -> Attempt:
    with receiving([origin], None) as [scan]:
        return _start(Attempt(kind=Attempt.Kind.IDENTIFY, group=group, actor=actor), scan)


def _start(attempt: Attempt, scan: Scan) -> Attempt:
    attempt.job = submit(scan, attempt.kind, attempt.pk, attempt.actor)
    attempt.scan, attempt.source, attempt.station = scan, scan.source, scan.station
    attempt.save(force_insert=True)
    return attempt

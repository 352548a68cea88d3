"""A subject's own copy of their data."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import F, Q, QuerySet
from django.http import StreamingHttpResponse
from PIL import Image, UnidentifiedImageError

from handweb.audit.log import record
from handweb.audit.models import Entry
from handweb.capture.models import Scan
from handweb.downloads import attachment, zip_pieces
from handweb.enrolment.models import Take
from handweb.evaluations.models import Participant
from handweb.gallery.models import StoredTemplate
from handweb.recognition.models import Attempt, Candidate, Lockout
from handweb.subjects.consent import STATED_SETTINGS, WORDING
from handweb.subjects.models import Notice, Subject

README = """\
This is what the site holds about you.

data.json   Your details, your consents and the notices that you signed, each enrolment, each
            time that your hand was checked, the studies, reports and trained models that used
            it, and the site's log of who viewed or changed your data.
scans/      For each scan of your hand: the picture, if the site still keeps it; its outline and
            measurements (.json); and the template that recognition compares (.template).

A scan that was shown under your name but didn't match may be of someone else's hand. The attempt
is listed in data.json, and the scan is left out.
"""
DETAILS = [
    *["id", "code", "first_name", "last_name", "birth_year", "sex", "external_reference"],
    *["status", "status_reason", "threshold", "synthetic", "created_at", "last_used_at"],
    "sinking_at",
]


def export_subject(subject: Subject, actor: str) -> StreamingHttpResponse:
    record(actor, "subject.exported", subject.pk)
    return attachment(f"subject-{subject.pk}.zip", zip_pieces(_files(subject)))


def own_scans(subject: Subject) -> QuerySet[Scan]:
    return subject.scans.filter(
        Q(take__verdict__in=Take.KEPT)
        | Q(sample__isnull=False)
        | Q(attempt__decision=Attempt.Decision.MATCH)
    ).order_by("created_at")


def data_of(subject: Subject) -> dict[str, Any]:
    notices = Notice.objects.filter(consents__subject=subject).distinct()
    takes = Take.objects.filter(enrolment__subject=subject)
    listed: dict[str, QuerySet[Any, Any]] = {
        "groups": subject.groups.values_list("name", flat=True),
        "consents": subject.consents.values(
            "signed_by", "signed_at", "expires_at", "allows_export", version=F("notice__version")
        ),
        "notices": notices.values("version", *WORDING, *STATED_SETTINGS),
        "enrolments": subject.enrolments.values("id", "created_at", "state", "visit", "advice"),
        "enrolment_scans": takes.values("enrolment", "scan", "verdict", "score", "advice"),
        "scans": own_scans(subject).values(
            "id", "created_at", "source", "dpi", "has_image", side=F("measured__side")
        ),
        "attempts": subject.attempts.values(
            "created_at", "kind", "decision", "problem", "score", "threshold", "method", "scan"
        ),
        "as_a_candidate": Candidate.objects.filter(subject=subject).values(
            "rank", "score", at=F("attempt__created_at")
        ),
        "lockouts": Lockout.objects.filter(subject=subject).values("failures", "until"),
        "studies": subject.participations.values("pseudonym", name=F("study__name")),
        "reports": Participant.objects.filter(subject=subject).values("evaluation", "pseudonym"),
        "trained_models": subject.trained_in.values("version", "side"),
        "log": Entry.objects.filter(subject=subject.pk).values("at", "actor", "action"),
    }
    details = {name: getattr(subject, name) for name in DETAILS}
    return {"details": details} | {name: list(rows) for name, rows in listed.items()}


def _files(subject: Subject) -> Iterator[tuple[str, bytes]]:
    yield "README.txt", README.encode()
    data = json.dumps(data_of(subject), cls=DjangoJSONEncoder, indent=2, ensure_ascii=False)
    yield "data.json", data.encode()
    for scan in list(own_scans(subject)):
        if stored := StoredTemplate.objects.filter(scan=scan).first():
            yield f"scans/{scan.pk}.json", json.dumps(stored.outline).encode()
            yield f"scans/{scan.pk}.template", stored.unseal(stored.sealed_template)
        if scan.has_image:
            with suppress(FileNotFoundError):  # Retention has deleted it meanwhile.
                image = scan.read_file("original")
                yield f"scans/{scan.pk}.{_extension(image)}", image


def _extension(image: bytes) -> str:
    """A file's own name may be missing or wrong."""
    try:
        return str(Image.open(io.BytesIO(image)).format).lower()
    except UnidentifiedImageError:
        return "pdf"

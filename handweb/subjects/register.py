"""Adding and changing subjects."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone

from handweb.audit.log import record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.subjects.models import Group, Subject


def register_subject(actor: str, groups: Iterable[Group] = (), **fields: Any) -> Subject:
    subject = Subject(**fields)
    with exclusive():
        check_subject(subject)
        subject.save(force_insert=True)
        subject.groups.add(*groups)
        record(actor, "subject.registered", subject.pk)
    return subject


def update_subject(
    subject: Subject, actor: str, groups: Iterable[Group] | None = None, **fields: Any
) -> Subject:
    with exclusive():
        subject = still_there(subject)
        if fields.get("status") == Subject.Status.ACTIVE:
            fields["status_reason"] = ""
        changed = [name for name, value in fields.items() if getattr(subject, name) != value]
        for name in changed:
            setattr(subject, name, fields[name])
        check_subject(subject)
        subject.save(update_fields=changed)
        if groups is not None and (wanted := set(groups)) != set(subject.groups.all()):
            subject.groups.set(wanted)
            changed.append("groups")
        if changed:
            # These two decide who is admitted, so their values belong in the log.
            shown = {name: str(fields[name]) for name in ("status", "threshold") if name in changed}
            record(actor, "subject.changed", subject.pk, fields=",".join(changed), **shown)
    return subject


def still_there(subject: Subject) -> Subject:
    """Return the subject as they are now, or refuse if they have just been erased."""
    if current := Subject.objects.filter(pk=subject.pk).first():
        return current
    raise Refused("not_found", "This subject has been erased.", HTTPStatus.NOT_FOUND)


def check_subject(subject: Subject) -> None:
    """Refuse a subject that can't be saved as it is."""
    check_fields(subject)
    if Subject.objects.with_code(subject.code).exclude(pk=subject.pk).exists():
        raise Refused("code_taken", "Another subject already has this code.")


def check_fields(subject: Subject) -> None:
    try:
        subject.clean_fields()
    except ValidationError as error:
        problems = [
            f"{name.replace('_', ' ').capitalize()}: {' '.join(messages)}"
            for name, messages in error.message_dict.items()
        ]
        raise Refused("invalid", " ".join(problems), HTTPStatus.BAD_REQUEST) from None
    if subject.birth_year and subject.birth_year > timezone.now().year:
        raise Refused("invalid", "The birth year is in the future.", HTTPStatus.BAD_REQUEST)

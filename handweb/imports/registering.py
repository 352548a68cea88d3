"""What a row does to the register. The preview and the import itself work from the same plan."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time
from http import HTTPStatus
from typing import Any

from django.utils import timezone

from handweb.database import exclusive
from handweb.errors import Refused
from handweb.imports.models import Outcome, Person
from handweb.imports.rows import Details
from handweb.subjects.consent import MONTH, record_consent
from handweb.subjects.groups import name_group
from handweb.subjects.models import Group, Notice, Subject
from handweb.subjects.register import check_fields, register_subject, update_subject
from handweb.subjects.search import folded

FIELDS = ("first_name", "last_name", "birth_year", "sex", "external_reference")


@dataclass(frozen=True)
class Plan:
    subject: Subject | None
    fields: dict[str, Any]
    groups: list[str]
    """Those that the subject is not in yet."""
    consent: dict[str, Any] | None
    """To be recorded."""
    lacks_consent: bool

    @property
    def outcome(self) -> Outcome:
        if self.subject is None:
            return Outcome.REGISTERED
        return Outcome.UPDATED if self.changes else Outcome.UNCHANGED

    @property
    def changes(self) -> list[str]:
        others = {"groups": self.groups, "consent": self.consent}
        names = [*self.fields, *(name for name, value in others.items() if value)]
        return [name.replace("_", " ") for name in names]


def subjects_with(codes: Iterable[str]) -> dict[str, Subject]:
    """By their codes in lower case."""
    found = Subject.objects.with_codes(codes).order_by()
    return {s.code.lower(): s for s in found.prefetch_related("groups", "consents")}


def plan(details: Details, subject: Subject | None, overwrites: bool, notice: Notice) -> Plan:
    """Raises Refused. An empty cell never clears anything."""
    fields = {name: details[name] for name in FIELDS if name in details}
    if "age" in details and not (subject and subject.birth_year):
        fields.setdefault("birth_year", timezone.now().year - details["age"])
    check_fields(Subject(code=details["code"], **fields))
    groups, consents = details.get("groups", []), []
    if subject:
        fields = _differences(subject, fields, overwrites)
        joined = {folded(group.name) for group in subject.groups.all()}
        groups = [name for name in groups if folded(name) not in joined]
        consents = list(subject.consents.all())
    ends = [consent.expires_at for consent in consents]
    if consent := _new_consent(details, [consent.signed_at for consent in consents]):
        ends.append(consent["signed_at"] + notice.term_months * MONTH)
    return Plan(subject, fields, groups, consent, not any(end > timezone.now() for end in ends))


def _differences(subject: Subject, fields: dict[str, Any], overwrites: bool) -> dict[str, Any]:
    changed = {name: value for name, value in fields.items() if getattr(subject, name) != value}
    # Two people with one code would end up sharing a record, and then a hand.
    if not overwrites and (differing := [name for name in changed if getattr(subject, name)]):
        raise Refused(
            "differs",
            f"The subject with this code has another {' and '.join(differing).replace('_', ' ')}. "
            "If they are the same person, import again and choose to overwrite.",
        )
    return changed


def _new_consent(details: Details, signed: list[datetime]) -> dict[str, Any] | None:
    """An old table must not renew a consent, or undo what its owner has said since."""
    if not (given := details.get("consent")):
        return None
    signed_at = timezone.now()
    if given["signed_on"]:
        day = date.fromisoformat(given["signed_on"])
        signed_at = datetime.combine(day, time(), timezone.get_current_timezone())
        if signed_at > timezone.now():
            message = "The date of signing is in the future."
            raise Refused("invalid", message, HTTPStatus.BAD_REQUEST)
    if signed and not (given["signed_on"] and signed_at > max(signed)):
        return None
    return {
        "signed_by": given["signed_by"] or "The subject",
        "signed_at": signed_at,
        "allows_export": given["allows_export"],
    }


def expect(person: Person, intended: Plan) -> None:
    """Note a plan on a person's line, without saving it."""
    person.subject, person.lacks_consent = intended.subject, intended.lacks_consent
    person.outcome = intended.outcome
    updates = intended.outcome == Outcome.UPDATED
    message = f"New: {', '.join(intended.changes)}." if updates else ""
    person.describe(person.details | {"message": message})


def refuse(person: Person, refusal: Refused) -> None:
    """The row may be about someone else than its code says, so only the code is kept."""
    person.outcome, person.problem, person.pending = Outcome.REFUSED, refusal.code, False
    person.lacks_consent = False
    person.describe({"code": person.details["code"], "message": refusal.message})


def register(people: list[Person], overwrites: bool, notice: Notice, actor: str) -> None:
    """Carry out some rows, as the register stands now. Call it in a transaction."""
    subjects = subjects_with(map(str, people))
    groups = {folded(group.name): group for group in Group.objects.all()}
    for person in people:
        try:
            intended = plan(person.details, subjects.get(str(person).lower()), overwrites, notice)
            expect(person, intended)
            for name in intended.groups:
                groups[folded(name)] = groups.get(folded(name)) or name_group(Group(), name, actor)
            joins = [groups[folded(name)] for name in intended.groups]
            with exclusive():
                person.subject = _carry_out(intended, str(person), joins, actor)
        except Refused as refusal:
            refuse(person, refusal)
        person.pending = False
        person.save(force_update=True)


def _carry_out(intended: Plan, code: str, joins: list[Group], actor: str) -> Subject:
    subject = intended.subject
    if subject is None:
        subject = register_subject(actor, joins, code=code, **intended.fields)
    elif intended.fields or joins:
        subject = update_subject(subject, actor, [*subject.groups.all(), *joins], **intended.fields)
    if intended.consent:
        record_consent(subject, actor=actor, **intended.consent)
    return subject

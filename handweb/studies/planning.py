"""What an administrator decides about a study: its plan and its roster."""

from collections.abc import Iterable
from http import HTTPStatus
from typing import Any

from django.db.models import Max

from handweb.audit.log import record, record_each
from handweb.database import exclusive
from handweb.enrolment.models import Enrolment
from handweb.errors import Refused
from handweb.studies.models import Participant, Study
from handweb.subjects.models import Group, Subject

MAX_ROSTER = 2000
FIXED_ONCE_STARTED = {"side", "scans_per_visit"}
CODES_NAMED = 10


def create_study(actor: str, **plan: Any) -> Study:
    with exclusive():
        study = Study.objects.create(**plan)
        record(actor, "study.created", study=study.pk)
    return study


def update_study(study: Study, actor: str, **plan: Any) -> Study:
    with exclusive():
        study = current(study)
        changed = {name: value for name, value in plan.items() if getattr(study, name) != value}
        begun = study.sittings.exclude(enrolment__state=Enrolment.State.ABANDONED)
        latest = begun.aggregate(latest=Max("visit"))["latest"]
        if latest and FIXED_ONCE_STARTED & changed.keys():
            message = "Scanning has begun, so the hand and the scans a visit can't change."
            raise Refused("study_started", message)
        if latest and changed.get("visits", latest) < latest:
            raise Refused("study_started", f"Someone has already come for visit {latest}.")
        if changed:
            Study.objects.filter(pk=study.pk).update(**changed)
            # The gap decides what counts as a later visit, so its value belongs in the log.
            gap = changed.get("gap_hours")
            record(actor, "study.changed", study=study.pk, fields=",".join(changed), gap_hours=gap)
        return current(study)


def delete_study(study: Study, actor: str) -> None:
    """Forget the plan and the roster. The hands stay enrolled."""
    with exclusive():
        record(actor, "study.deleted", study=study.pk)
        current(study).delete()


def current(study: Study) -> Study:
    if found := Study.objects.filter(pk=study.pk).first():
        return found
    raise Refused("not_found", "This study has been deleted.", HTTPStatus.NOT_FOUND)


def place_of(study: Study, subject: Subject) -> Participant:
    if place := study.participants.filter(subject=subject).first():
        return place
    raise Refused("not_on_roster", "This subject is not on the study's roster.")


def add_to_roster(
    study: Study, actor: str, subjects: Iterable[str] = (), group: Group | None = None
) -> int:
    """Add subjects by their codes, and a group's members. Return how many weren't taking part."""
    with exclusive():
        study, wanted = current(study), _ids_of(list(subjects))
        if group:
            wanted += group.subjects.values_list("pk", flat=True)[: MAX_ROSTER + 1]
        places = dict(study.participants.values_list("subject", "has_left"))
        new = [subject for subject in dict.fromkeys(wanted) if subject not in places]
        if len(places) + len(new) > MAX_ROSTER:
            raise _too_many()
        back = [subject for subject in set(wanted) if places.get(subject)]
        Participant.objects.bulk_create(Participant(study=study, subject_id=pk) for pk in new)
        study.participants.filter(subject__in=back).update(has_left=False)
        record_each(actor, "study.joined", new + back, study=study.pk)
    return len(new) + len(back)


def _ids_of(codes: list[str]) -> list[Any]:
    if len(codes) > MAX_ROSTER:
        raise _too_many()
    ids = dict(Subject.objects.with_codes(codes).values_list("code", "pk"))
    ids = {code.lower(): pk for code, pk in ids.items()} | ids
    found = {code: ids.get(code) or ids.get(code.strip().lower()) for code in codes}
    if unknown := [f"“{code}”" for code, pk in found.items() if pk is None]:
        more = f" and {len(unknown) - CODES_NAMED} more" if len(unknown) > CODES_NAMED else ""
        raise Refused(
            "unknown_subject",
            f"No subject has the code {', '.join(unknown[:CODES_NAMED])}{more}. Nobody was added.",
            HTTPStatus.BAD_REQUEST,
        )
    return list(found.values())


def _too_many() -> Refused:
    return Refused("roster_full", f"A roster holds at most {MAX_ROSTER:,} people.")


def remove_from_roster(participant: Participant, actor: str) -> None:
    """Someone who has been scanned stays on record: leaving out hard hands would flatter."""
    with exclusive():
        place = Participant.objects.filter(pk=participant.pk)
        if participant.sittings().exists():
            place.update(has_left=True)
        else:
            place.delete()
        record(actor, "study.left", participant.subject_id, study=participant.study_id)

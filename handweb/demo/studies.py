"""A small study that is halfway through its second visit."""

from datetime import timedelta

from django.db.models import F

from handweb.capture.models import Scan
from handweb.demo.cast import Cast
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.sessions import add_scan, finish, undo
from handweb.studies.models import Participant, Study
from handweb.studies.moving import move_scans
from handweb.studies.planning import add_to_roster, create_study
from handweb.studies.worklist import start_visit
from handweb.subjects.models import Group

PEOPLE = 7
SCANS = 3
EARLIER = timedelta(days=8)


def fill(cast: Cast) -> None:
    admin, operator = cast.admin.actor, cast.operator.actor
    group = Group.objects.create(name="Study volunteers")
    for _ in range(PEOPLE):
        cast.register(group)
    study = create_study(admin, name="Two visits", scans_per_visit=SCANS, gap_hours=7 * 24)
    add_to_roster(study, admin, group=group)
    roster = list(study.participants.all())

    for place in roster[:5]:
        _complete(start_visit(place, operator), cast)
    _backdate(study)
    _complete(start_visit(roster[5], operator), cast)  # Their second visit is not due yet.

    eventful = start_visit(roster[0], operator)
    add_scan(eventful, cast.sample(eventful.subject, spread=0), operator)
    undo(add_scan(eventful, cast.sample(eventful.subject), operator), operator)
    _complete(eventful, cast)
    _mix_up(roster[1], roster[2], cast)
    add_scan(start_visit(roster[3], operator), cast.sample(roster[3].subject), operator)


def _complete(enrolment: Enrolment, cast: Cast) -> None:
    actor = cast.operator.actor
    for _ in range(enrolment.wanted - enrolment.kept_takes().count()):
        add_scan(enrolment, cast.sample(enrolment.subject), actor)
    finish(enrolment, actor)


def _mix_up(place: Participant, next_in_line: Participant, cast: Cast) -> None:
    """The next person puts their hand down before the operator has moved on."""
    operator = cast.operator.actor
    visit = start_visit(place, operator)
    for _ in range(SCANS):
        add_scan(visit, cast.sample(place.subject), operator)
    stray = add_scan(visit, cast.sample(next_in_line.subject), operator)
    finish(visit, operator)
    assert stray.scan_id
    move_scans([stray.scan_id], next_in_line, 2, cast.admin.actor)


def _backdate(study: Study) -> None:
    earlier = F("created_at") - EARLIER
    enrolments = Enrolment.objects.filter(sitting__study=study)
    enrolments.update(created_at=earlier, finished_at=earlier)
    Take.objects.filter(enrolment__in=enrolments).update(created_at=earlier)
    Scan.objects.filter(take__enrolment__in=enrolments).update(created_at=earlier)
    Study.objects.filter(pk=study.pk).update(created_at=earlier)

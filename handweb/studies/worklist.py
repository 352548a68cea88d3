"""Who is to be scanned next, and starting their visit."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property
from uuid import UUID

from django.db import models
from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from handweb.database import exclusive
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.sessions import open_session
from handweb.errors import Refused
from handweb.studies.models import Participant, Sitting, Study
from handweb.studies.planning import current
from handweb.subjects.models import Subject

State = Enrolment.State

# A visit that is short of scans can be completed for this long. Later, they'd be another visit's.
SAME_VISIT = timedelta(hours=8)
SHOWN_OF_SUBJECTS = ("code", "first_name", "last_name", "status", "synthetic")


class Status(models.TextChoices):
    """In the order in which the worklist shows them."""

    UNDER_WAY = "under_way", "Under way"
    DUE = "due"
    HELD = "held", "Held for an administrator"
    BLOCKED = "blocked", "Can't be scanned"
    TOO_EARLY = "too_early", "Not due yet"
    COMPLETE = "complete"
    LEFT = "left", "Left the study"


@dataclass
class Visit:
    planned: int
    scans: int = 0
    flagged: int = 0
    last_scan_at: datetime | None = None

    def __str__(self) -> str:
        return f"{self.scans} of {self.planned} scans" + f", {self.flagged} flagged" * bool(
            self.flagged
        )

    @property
    def marks(self) -> list[str]:
        """A word for each scan, taken or planned."""
        taken = ["kept"] * (self.scans - self.flagged) + ["flagged"] * self.flagged
        return taken + ["planned"] * (self.planned - self.scans)


@dataclass
class Standing:
    """How far one participant has got."""

    study: Study
    participant: Participant
    may_be_scanned: bool
    made: dict[int, Visit] = field(default_factory=dict)
    unfinished: Sitting | None = None
    kept_in_unfinished: int = 0

    @property
    def subject(self) -> Subject:
        return self.participant.subject

    @property
    def visits(self) -> list[Visit]:
        unmade = Visit(self.study.scans_per_visit)
        return [self.made.get(number, unmade) for number in range(1, self.study.visits + 1)]

    @cached_property
    def visit(self) -> int | None:
        """The visit that is next or under way, or None when all have been made."""
        if self.unfinished:
            return self.unfinished.visit
        for number, visit in enumerate(self.visits, 1):
            if visit.last_scan_at is None:
                return number
            still_here = visit.last_scan_at == self._last_scan_at > timezone.now() - SAME_VISIT
            if visit.scans < visit.planned and still_here:
                return number
        return None

    @property
    def enrolled_scans(self) -> int:
        """Of that visit."""
        return self.made[self.visit].scans if self.visit in self.made else 0

    @property
    def scan(self) -> int | None:
        taken = self.enrolled_scans + self.kept_in_unfinished
        return min(taken + 1, self.study.scans_per_visit) if self.visit else None

    @property
    def task(self) -> str:
        return self.study.describe_scan(self.visit, self.scan) if self.visit and self.scan else ""

    @property
    def due_at(self) -> datetime | None:
        """When the gap after the last visit ends, if that is still to come."""
        if not self.made or self.visit is None or self.enrolled_scans or self.unfinished:
            return None
        due_at = self._last_scan_at + self.study.gap
        return due_at if due_at > timezone.now() else None

    @cached_property
    def status(self) -> Status:
        if self.unfinished:
            held = self.unfinished.enrolment.state == State.HELD
            return Status.HELD if held else Status.UNDER_WAY
        if self.visit is None:
            return Status.COMPLETE
        if self.participant.has_left:
            return Status.LEFT
        if not self.may_be_scanned:
            return Status.BLOCKED
        return Status.TOO_EARLY if self.due_at else Status.DUE

    @property
    def _last_scan_at(self) -> datetime:
        return max(visit.last_scan_at for visit in self.made.values() if visit.last_scan_at)


def worklist(study: Study) -> list[Standing]:
    """The whole roster: unfinished visits first, then those who are due, earlier visits first."""
    order = list(Status)
    return sorted(
        _standings(study, study.participants.all()),
        key=lambda standing: (order.index(standing.status), standing.visit or 0),
    )


def standing_of(participant: Participant) -> Standing:
    study = current(participant.study)
    for standing in _standings(study, study.participants.filter(pk=participant.pk)):
        return standing
    raise Refused("not_on_roster", "This subject is no longer on the study's roster.")


def _standings(study: Study, participants: QuerySet[Participant]) -> list[Standing]:
    recognisable = Exists(Subject.objects.recognisable().filter(pk=OuterRef("subject")))
    shown = [f"subject__{name}" for name in SHOWN_OF_SUBJECTS]
    places = participants.select_related("subject").only("study", "has_left", *shown)
    roster = places.annotate(recognisable=recognisable)
    standings = {
        place.subject_id: Standing(study, place, place.recognisable)
        for place in roster.order_by("subject__code")
    }
    subjects = participants.values("subject")
    for subject, visits in _visits_made(study, subjects).items():
        if subject in standings:
            standings[subject].made = visits
    unfinished = (
        study.sittings.filter(enrolment__subject__in=subjects)
        .filter(enrolment__state__in=[*Enrolment.UNDER_WAY, State.HELD])
        .select_related("enrolment")
        .annotate(kept=Count("enrolment__takes", Q(enrolment__takes__verdict__in=Take.KEPT)))
    )
    for sitting in unfinished:
        if standing := standings.get(sitting.enrolment.subject_id):
            standing.unfinished, standing.kept_in_unfinished = sitting, sitting.kept
    return list(standings.values())


def _visits_made(study: Study, subjects: QuerySet) -> dict[UUID, dict[int, Visit]]:
    rows = (
        study.samples()
        .filter(hand__subject__in=subjects)
        .order_by()
        .values_list("hand__subject", "scan__take__enrolment__sitting__visit")
        .annotate(Count("pk"), poor=Count("pk", Q(flagged=True)), last=Max("scan__created_at"))
    )
    made: dict[UUID, dict[int, Visit]] = defaultdict(dict)
    for subject, number, *counts in rows:
        made[subject][number] = Visit(study.scans_per_visit, *counts)
    return made


def start_visit(participant: Participant, actor: str) -> Enrolment:
    """Open the enrolment for someone's next scans, or return the one that is under way."""
    with exclusive():
        standing = standing_of(participant)
        if standing.unfinished:
            return standing.unfinished.enrolment
        if standing.study.closed:
            raise Refused("study_closed", "This study is closed.")
        if standing.visit is None:
            raise Refused("visits_complete", "This subject has made all of the study's visits.")
        if standing.participant.has_left:
            raise Refused("left_study", "This subject has left the study.")
        if due_at := standing.due_at:
            when = f"{timezone.localtime(due_at):%-d %b %Y, %H:%M}"
            raise Refused("too_early", f"Visit {standing.visit} is not due until {when}.")
        wanted = standing.study.scans_per_visit - standing.enrolled_scans
        return open_sitting(participant, standing.visit, wanted, actor).enrolment


def open_sitting(participant: Participant, visit: int, wanted: int, actor: str) -> Sitting:
    """Call it in a transaction."""
    study = participant.study
    earlier = participant.sittings().filter(visit=visit, enrolment__state=State.ENROLLED)
    enrolment = open_session(
        participant.subject,
        actor,
        study.scans_per_visit,
        expected_side=study.side,
        keeps_poor_matches=True,
        # The hand counts its own visits, which may have begun before the study.
        visit=earlier.values_list("enrolment__visit", flat=True).first(),
    )
    # Set afterwards: only a study may want fewer scans than an enrolment's usual least.
    enrolment.wanted = wanted
    enrolment.save(update_fields=["wanted"])
    return Sitting.objects.create(enrolment=enrolment, study=study, visit=visit)

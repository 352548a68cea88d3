"""What a study collected, as the site's evaluation and the export both see it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import UUID

from django.db.models import Count, OuterRef, QuerySet, Subquery

from biometrics.evaluation.collection import REFUSED, Event
from biometrics.evaluation.datasets import Label
from biometrics.problems import Problem
from handweb.enrolment.models import Enrolment, Take
from handweb.enrolment.verdicts import matches_badly
from handweb.gallery.models import StoredTemplate
from handweb.studies.models import Participant, Study
from handweb.studies.moving import MOVED
from handweb.subjects.models import Consent, Subject

State, Verdict = Enrolment.State, Take.Verdict

# A hand was placed and the site turned it down. That may be the extractor's fault, so it counts.
FAILURES_TO_ACQUIRE = {*Problem, "wrong_side"}


@dataclass(frozen=True)
class Evidence:
    samples: list[tuple[Label, StoredTemplate]]
    """Under pseudonyms, each subject's in the order of capture. Flagged scans are among them."""
    events: list[Event]
    subjects: dict[str, UUID]
    """Who is behind each pseudonym."""


def consenting(study: Study, shared_only: bool = False) -> QuerySet[Participant]:
    """Participants with a current consent; with `shared_only`, whose latest one allows export."""
    latest = Consent.objects.valid().filter(subject=OuterRef("subject")).values("allows_export")
    allowed = [True] if shared_only else [True, False]
    return study.participants.alias(shares=Subquery(latest[:1])).filter(shares__in=allowed)


def evidence(study: Study, shared_only: bool = False) -> Evidence:
    """With `shared_only`, exactly what the export holds."""
    roster = consenting(study, shared_only).order_by("pseudonym")
    places = roster.select_related("subject").prefetch_related("subject__groups")
    by_subject = {place.subject_id: place for place in places}
    samples = study.samples().filter(hand__subject__in=roster.values("subject"))
    if shared_only:
        samples = samples.filter(scan__has_image=True)
    visits = dict(samples.values_list("scan", "scan__take__enrolment__sitting__visit"))
    stored = StoredTemplate.objects.filter(scan__in=samples.values("scan")).select_related("scan")

    labelled = []
    numbers: Counter[tuple[str, int]] = Counter()
    for template in stored.order_by("scan__created_at"):
        scan = template.scan
        # Enrolled, or consented, between two of the queries above.
        if scan.pk not in visits or scan.subject_id not in by_subject:
            continue
        place, visit = by_subject[scan.subject_id], visits[scan.pk]
        numbers[place.pseudonym, visit] += 1
        subject = place.subject
        label = Label(
            file=f"images/{place.pseudonym}_{visit}_{numbers[place.pseudonym, visit]}.png",
            subject=place.pseudonym,
            visit=str(visit),
            hand=template.side,
            sex=subject.sex,
            age=scan.created_at.year - subject.birth_year if subject.birth_year else None,
            group=_group_of(subject),
            dpi=scan.dpi,
            synthetic=scan.synthetic,
        )
        labelled.append((label, template))
    # Any other order would tell who came when.
    labelled.sort(key=lambda pair: (pair[0].subject, int(pair[0].visit)))
    subjects = {place.pseudonym: subject_id for subject_id, place in by_subject.items()}
    return Evidence(labelled, events(study, roster), subjects)


def _group_of(subject: Subject) -> str:
    return next((group.name for group in subject.groups.all()), "")


def events(study: Study, roster: QuerySet[Participant]) -> list[Event]:
    """Everything that the kept scans alone would hide. Reasons are our codes, never typed text."""
    pseudonyms = dict(roster.values_list("subject", "pseudonym"))
    found = [
        Event(event, reason, pseudonyms[subject], str(visit))
        for subject, visit, event, reason in _fates(study)
        if subject in pseudonyms
    ]
    left = roster.filter(has_left=True).values_list("pseudonym", flat=True)
    return sorted([*found, *(Event("left", "left_the_study", name) for name in left)])


def _fates(study: Study) -> Iterator[tuple[UUID, int, str, str]]:
    """Whose each take was, its visit, and what became of it, unless it was simply enrolled."""
    takes = (
        Take.objects.filter(enrolment__sitting__study=study)
        .exclude(verdict=Verdict.PENDING)
        .alias(samples=Count("scan__sample"))
        .exclude(verdict=Verdict.ACCEPTED, samples=1)
    )
    whose = ("enrolment__subject", "enrolment__sitting__visit")
    for subject, visit, *facts in takes.values_list(
        *whose, "enrolment__state", "verdict", "problem", "score", "scan"
    ):
        if fate := _fate(*facts):
            yield subject, visit, *fate


def _fate(
    state: str, verdict: str, problem: str, score: float | None, scan: UUID | None
) -> tuple[str, str] | None:
    # Throwing away a poor match is what would flatter the figures, so the report tells it apart.
    match = "poor_match" if matches_badly(score) else "good_match"
    if verdict == Verdict.REFUSED:
        return (REFUSED if problem in FAILURES_TO_ACQUIRE else "retaken"), problem
    if problem == MOVED:
        return MOVED, "wrong_person"
    if problem == "retaken":
        return "retaken", match
    if state == State.ABANDONED:
        return "abandoned", match
    if state != State.ENROLLED:
        return None
    return ("flagged" if scan else "dropped"), match

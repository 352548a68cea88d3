"""Planning, starting, resuming and repeating evaluations."""

from collections import defaultdict
from dataclasses import asdict, dataclass
from http import HTTPStatus
from typing import Any
from uuid import UUID

from biometrics.evaluation.datasets import Label
from biometrics.evaluation.estimate import estimate
from biometrics.evaluation.settings import NotEvaluable, Settings, presets
from biometrics.matching import MATCHERS
from handweb.audit.log import record
from handweb.database import exclusive
from handweb.enrolment.evidence import Evidence
from handweb.errors import Refused
from handweb.evaluations.datasets import StoredFiles
from handweb.evaluations.models import Dataset, Evaluation, Participant
from handweb.evaluations.sources import SIFTED, source_with
from handweb.jobs import queue
from handweb.policy.models import Policy
from handweb.subjects.models import Subject
from handweb.training.deciding import current_decider
from handweb.training.versions import numbered, require_usable

JOB = "evaluation"


@dataclass(frozen=True)
class Proposal:
    """An evaluation that hasn't been saved, so that it can be shown before it is started."""

    evaluation: Evaluation
    reading: str
    participants: list[Participant]


def propose(source: str, version: int | None = None, **choices: Any) -> Proposal:
    """`choices` are those of Settings. As deployed, the live ones replace them."""
    data = source_with(source)
    if choices.get("as_deployed"):
        if choices.get("preset"):
            raise Refused("invalid", "A paper's study can't be run as deployed.", 400)
        decider = current_decider(policy := Policy.current())
        version = decider.version
        choices |= {"methods": (decider.method,), "threshold": policy.threshold}
        choices.pop("binarisation", None)
    elif not (choices.get("methods") or choices.get("preset")):
        choices["methods"] = tuple(MATCHERS)
    model = require_usable(numbered(version))
    try:
        settings = Settings(**choices, dpi=data.dpi if isinstance(data, Dataset) else None)
    except NotEvaluable as error:
        raise Refused("invalid", str(error), HTTPStatus.BAD_REQUEST) from error

    evaluation = Evaluation(
        name=data.name, source=data.source, settings=asdict(settings), version=version
    )
    evaluation.title = _title(settings)
    if isinstance(data, Dataset):
        evaluation.dataset, evaluation.synthetic = data, data.synthetic
        labels, reading, participants = StoredFiles(data).reading.labels, data.reading, []
    else:
        evidence, evaluation.notes = data.evidence(model.calibrated_on() if model else ())
        evaluation.synthetic = any(label.synthetic for label in evidence.labels)
        participants = _participants(evidence, settings)
        labels = evidence.labels
        reading = f"{len(labels):,} enrolled scans of {_people(labels):,} people."
    if _people(labels) < 2:
        causes = (note for note in evaluation.notes if note != SIFTED)
        message = " ".join(["An evaluation needs two people.", reading, *causes])
        raise Refused("too_few", message, HTTPStatus.UNPROCESSABLE_ENTITY)
    if model or settings.as_deployed:
        live = ", with the method and thresholds that were live" * settings.as_deployed
        evaluation.notes.append(f"The model is {str(model or 'the shipped fit').lower()}{live}.")
    try:
        evaluation.estimated_seconds, _ = estimate(settings, labels)
    except NotEvaluable as error:
        raise Refused("too_few", str(error), HTTPStatus.UNPROCESSABLE_ENTITY) from error
    return Proposal(evaluation, reading, participants)


def _people(labels: list[Label]) -> int:
    return len({label.subject for label in labels} - {""})


def _title(settings: Settings) -> str:
    if settings.preset:
        return presets()[settings.preset].title
    return settings.protocol_title + ", as deployed" * settings.as_deployed


def _participants(evidence: Evidence, settings: Settings) -> list[Participant]:
    found: dict[str, Participant] = defaultdict(lambda: Participant(labels=[], events=[]))
    for label in evidence.labels:
        found[label.subject].labels.append(vars(label))
    for event in evidence.events:
        found[event.subject].events.append(event)
    with_own = Subject.objects.filter(pk__in=list(found) * settings.as_deployed)
    thresholds = dict(with_own.values_list("pk", "threshold"))
    for subject, participant in found.items():
        participant.subject_id = UUID(subject)
        participant.threshold = thresholds.get(participant.subject_id)
    return list(found.values())


def start(proposal: Proposal, actor: str) -> Evaluation:
    evaluation, participants = proposal.evaluation, proposal.participants
    with exclusive():
        _require_data(evaluation, participants)
        evaluation.actor = actor
        evaluation.save()
        for participant in participants:
            participant.evaluation = evaluation
        Participant.objects.bulk_create(participants)
        _enqueue(evaluation, actor, "evaluation.started")
    evaluation.refresh_from_db()
    return evaluation


def rerun(original: Evaluation, actor: str) -> Evaluation:
    """A new evaluation of the very same scans and labels, with the same settings."""
    with exclusive():
        original = _runnable(original)
        kept = ("name", "source", "notes", "dataset", "settings", "title", "version", "synthetic")
        copy = Evaluation(**{name: getattr(original, name) for name in kept}, repeats=original)
        copy.estimated_seconds = original.estimated_seconds
        rows = original.participants.values("subject_id", "labels", "events", "threshold")
        copy = start(Proposal(copy, "", [Participant(**row) for row in rows]), actor)
    copy.refresh_from_db()
    return copy


def resume(evaluation: Evaluation, actor: str) -> Evaluation:
    """Carry on with one that failed or was cancelled. A study skips what it had finished."""
    with exclusive():
        evaluation = _runnable(evaluation)
        if evaluation.state not in (Evaluation.State.FAILED, Evaluation.State.CANCELLED):
            raise Refused("not_stopped", "Only an evaluation that was stopped can be resumed.")
        _require_data(evaluation, list(evaluation.participants.all()))
        _enqueue(evaluation, actor, "evaluation.resumed")
    evaluation.refresh_from_db()
    return evaluation


def delete_evaluation(evaluation: Evaluation, actor: str) -> None:
    with exclusive():
        if evaluation.job:
            queue.cancel(evaluation.job)
        record(actor, "evaluation.deleted", evaluation=evaluation.pk)
        evaluation.delete()


def _runnable(evaluation: Evaluation) -> Evaluation:
    if (current := Evaluation.objects.filter(pk=evaluation.pk).first()) is None:
        raise Refused("not_found", "This evaluation has been deleted.", HTTPStatus.NOT_FOUND)
    if current.obstacle:
        raise Refused("data_gone", f"It can't be run again. {current.get_obstacle_display()}")
    require_usable(numbered(current.version))
    return current


def _require_data(evaluation: Evaluation, participants: list[Participant]) -> None:
    people = Subject.objects.consenting().filter(pk__in=[p.subject_id for p in participants])
    if people.count() < len(participants):
        raise Refused("data_gone", "Someone in this data has been erased, or no longer consents.")
    if (pk := evaluation.dataset_id) and not Dataset.objects.usable().filter(pk=pk).exists():
        raise Refused("data_gone", Evaluation.Obstacle.EXPIRED.label)


def _enqueue(evaluation: Evaluation, actor: str, action: str) -> None:
    evaluation.job = queue.enqueue(JOB, evaluation.pk, actor=actor)
    evaluation.state, evaluation.error = Evaluation.State.RUNNING, ""
    evaluation.save(update_fields=["job", "state", "error"])
    record(actor, action, evaluation=evaluation.pk, dataset=evaluation.dataset_id)

import hashlib
import json

from biometrics.evaluation.corpus import pseudonymised, within
from biometrics.evaluation.estimate import PER_IMAGE
from biometrics.evaluation.schema import Report
from biometrics.evaluation.settings import NotEvaluable, Settings
from biometrics.evaluation.wording import headline
from handweb.audit.log import record
from handweb.errors import Refused
from handweb.evaluations import chunks
from handweb.evaluations.datasets import expire_datasets
from handweb.evaluations.loading import load
from handweb.evaluations.models import Evaluation, Participant
from handweb.evaluations.runs import JOB
from handweb.jobs.models import Job, Queue
from handweb.jobs.registry import handler, periodic
from handweb.jobs.work import Work
from handweb.training.versions import numbered, parameters_of, require_usable

CHECKPOINT = "checkpoint "

periodic(seconds=600)(expire_datasets)


class Checkpoints(dict[str, bytes]):
    """The finished parts of a study, each stored as soon as it is set."""

    def __init__(self, evaluation: Evaluation, work: Work) -> None:
        stored = evaluation.chunks.filter(name__startswith=CHECKPOINT)
        super().__init__({c.name.removeprefix(CHECKPOINT): chunks.content(c) for c in stored})
        self._evaluation, self._work = evaluation, work

    def __setitem__(self, key: str, value: bytes) -> None:
        chunks.write(CHECKPOINT + key, value, self._work.step, evaluation=self._evaluation)
        super().__setitem__(key, value)


def discard_partial_report(evaluation: Evaluation) -> None:
    evaluation.chunks.exclude(name__startswith=CHECKPOINT).delete()


def mark_stopped(job: Job) -> None:
    for evaluation in Evaluation.objects.filter(job=job):
        evaluation.state, evaluation.error = job.state, job.error
        evaluation.save(update_fields=["state", "error"])
        discard_partial_report(evaluation)


@handler(JOB, Queue.LONG, stopped=mark_stopped)
def run_evaluation(work: Work) -> None:
    from biometrics.evaluation.exports import export

    with work.step():
        evaluation = Evaluation.objects.get(pk=work.target)
        discard_partial_report(evaluation)
    try:
        report, names = _evaluate(evaluation, work)
    except NotEvaluable as error:
        raise Refused("not_evaluable", str(error)) from error
    work.progress(0.98, "Writing the report")
    for name, data in (files := export(report)).items():
        chunks.write(name, data, work.step, evaluation=evaluation)
    if evaluation.dataset:
        owners = {"evaluation": evaluation, "dataset": evaluation.dataset}
        chunks.write("names", json.dumps(names).encode(), work.step, **owners)

    pseudonyms = {name: pseudonym for pseudonym, name in names.items()}
    first = report["methods"][0]
    pdf_checksum = hashlib.sha256(files["report.pdf"]).hexdigest()
    with work.commit():
        participants = list(evaluation.participants.only("subject"))
        for participant in participants:
            participant.pseudonym = pseudonyms.get(str(participant.subject_id), "")
        Participant.objects.bulk_update(participants, ["pseudonym"], batch_size=300)
        evaluation.chunks.filter(name__startswith=CHECKPOINT).delete()
        Evaluation.objects.filter(pk=evaluation.pk).update(
            state=Evaluation.State.FINISHED,
            outcome=f"EER {headline(first['eer'])} ({first['name']}), "
            f"{report['data']['people_tested']:,} people",
            checksum=report["checksums"]["figures"],
        )
        # The chain then vouches for the very file that an auditor signs.
        record(work.actor, "evaluation.finished", evaluation=evaluation.pk, pdf=pdf_checksum)


def _evaluate(evaluation: Evaluation, work: Work) -> tuple[Report, dict[str, str]]:
    """Write the scores. Return the report, and the real name behind each pseudonym."""
    from biometrics.evaluation.report import evaluate

    settings = Settings(**evaluation.settings)
    parameters = parameters_of(require_usable(numbered(evaluation.version)))
    images = evaluation.dataset.images if evaluation.dataset else 0
    measuring = max(PER_IMAGE * images / evaluation.estimated_seconds, 0.05)
    corpus, names = pseudonymised(load(evaluation, settings, within(work.progress, 0, measuring)))
    own = evaluation.participants.values_list("subject", "threshold")
    personal = {str(subject): threshold for subject, threshold in own if threshold}
    with chunks.Writer("scores.csv", work.step, evaluation=evaluation) as scores:
        report = evaluate(
            corpus,
            settings,
            parameters,
            scores.write,
            personal_thresholds={
                p: personal[name] for p, name in names.items() if name in personal
            },
            checkpoints=Checkpoints(evaluation, work),
            progress=within(work.progress, measuring, 0.98),
        )
    return report, names

from collections.abc import Callable

from handweb.audit.log import record
from handweb.errors import Refused
from handweb.jobs.models import Job, Queue
from handweb.jobs.registry import handler, periodic
from handweb.jobs.work import Work
from handweb.training import comparing, retraining, selection
from handweb.training.models import Comparison, Member, ModelVersion, TrainedClassifier
from handweb.training.versions import live_version

# Shares of a retraining's progress bar: each network, the refit and the comparison.
STAGE = 1 / 7


@periodic(seconds=20)
def retrain_if_settled() -> None:
    retraining.retrain_if_settled()


def abandon(job: Job) -> None:
    ModelVersion.objects.filter(job=job).update(state=job.state)
    TrainedClassifier.objects.filter(version__job=job).only("pk").delete()
    Member.objects.filter(version__job=job).delete()
    record(job.actor, f"retraining.{job.state}", version=job.target)


@handler("retrain", Queue.LONG, stopped=abandon)
def retrain(work: Work) -> None:
    """Erasing a member cancels the job, after which no `step` or `commit` can write."""
    from biometrics.classifiers import PAPER_METHODS
    from handweb.training.fitting import refit_calibration, train_classifier

    version = ModelVersion.objects.get(pk=work.target)
    # Templates from before an upgrade can't be read.
    hands = [] if version.is_outdated else selection.with_templates(list(version.members.all()))
    if len(hands) < version.hands:
        raise Refused("changed", "The gallery changed before the training began. Retrain again.")
    done = 0.0

    def stage(share: float, note: str) -> Callable[[float], None]:
        nonlocal done
        begun, done = done, done + share
        return lambda part: work.progress(begun + share * part, note)

    version.results = []
    for name, method in PAPER_METHODS.items():
        progress = stage(STAGE * method.is_network, method.title)
        trained, result = train_classifier(name, hands, version, progress)
        with work.step():
            version.classifiers.filter(method=name).delete()  # An earlier try's.
            trained.save()
            version.results.append(result)
            version.save(update_fields=["results"])

    progress = stage(STAGE, "Refitting the calibration")
    if people := version.calibrated_on():
        parameters = refit_calibration(hands, progress)
        version.refit, version.refit_checksum = parameters.to_bytes(), parameters.checksum
        version.calibration_people = len(people)

    comparison = comparing.fresh_comparison(live_version(), version)
    comparing.fill_in(comparison, stage(STAGE, "Comparing with the live version"))
    with work.commit():
        version.state = ModelVersion.State.READY
        version.save()
        comparison.save()
        record(work.actor, "retraining.finished", version=version.number)


@handler("compare_versions", Queue.LONG)
def compare_versions(work: Work) -> None:
    unpruned = Comparison.objects.filter(pk=work.target)
    if comparison := unpruned.select_related("first", "second").first():
        comparing.fill_in(comparison, lambda share: work.progress(share, "Comparing scans"))
        with work.commit():
            if unpruned.exists():
                comparison.save()

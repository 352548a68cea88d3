from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from biometrics.classifiers import PAPER_METHODS
from biometrics.matching import Parameters
from handweb.errors import Refused
from handweb.jobs import queue
from handweb.jobs.models import Job
from handweb.subjects.models import Subject
from handweb.training import comparing, fitting, retraining, selection
from handweb.training.deciding import current_decider
from handweb.training.models import Comparison, ModelVersion, TrainedClassifier, Unsettled
from tests.training import retrained


def settle():
    Unsettled.objects.update(changed_at=timezone.now() - retraining.SETTLE)
    retraining.retrain_if_settled()


def test_a_version_keeps_its_data_settings_and_every_classifier_and_stays_off_line(enrol):
    subjects = [enrol(n) for n in range(3)]
    version = retrained(seed=7)
    assert (version.state, version.hands, version.scans, version.seed) == ("ready", 3, 9, 7)
    assert [member.subject for member in version.members.all()] == subjects
    assert [each.method for each in version.classifiers.all()] == list(PAPER_METHODS)
    assert {result["tested"] for result in version.results} == {3}
    curves = [result["loss"] for result in version.results if "loss" in result]
    assert [(curve[-1][0], curve[-1][1] < curve[0][1]) for curve in curves] == [(100, True)] * 5
    assert version.parameters() is Parameters.shipped()
    assert version.calibrated_on() == set()
    assert Comparison.objects.get(first=None, second=version).finished
    assert current_decider().version is None


@pytest.mark.slow
def test_the_same_data_and_seed_give_the_same_network(enrol):
    enrol(0), enrol(1)
    first, again, other = (
        retrained(seed=seed).classifiers.get(method="mlp-random").load() for seed in (1, 1, 2)
    )
    assert np.array_equal(first.weights_, again.weights_)
    assert not np.array_equal(first.code_book_, other.code_book_)


def test_a_trial_never_trains_on_the_scans_that_test_it(enrol):
    one, other = enrol(0), enrol(1)
    first, second = (subject.hands.get().samples.last() for subject in (one, other))
    first.hand, second.hand = second.hand, first.hand
    first.delete(), second.delete()
    first.save(), second.save()
    by_method = {result["method"]: result for result in retrained().results}
    assert (by_method["svm"]["identified"], by_method["svm"]["tested"]) == (0, 2)


@pytest.mark.slow
def test_it_takes_the_most_recently_used_of_those_who_may_be_recognised(enrol, monkeypatch):
    monkeypatch.setattr(selection, "MOST_HANDS", 2)
    long_ago, kept, also_kept, suspended = (enrol(n) for n in range(4))
    Subject.objects.filter(pk=long_ago.pk).update(last_used_at=timezone.now() - timedelta(9))
    Subject.objects.filter(pk=suspended.pk).update(status="suspended")
    assert [member.subject for member in retrained().members.all()] == [kept, also_kept]


def test_one_subject_is_too_few(enrol):
    enrol(0)
    with pytest.raises(Refused, match="at least two"):
        retrained()
    settle()
    assert not ModelVersion.objects.exists()


def test_only_one_retraining_runs_at_a_time(enrol, request):
    enrol(0), enrol(1)
    request.getfixturevalue("held_jobs")
    retrained()
    with pytest.raises(Refused, match="is being trained"):
        retrained()


def test_cancelling_leaves_no_classifier_and_allows_another_try(enrol, monkeypatch):
    enrol(0), enrol(1)
    train = fitting.train_classifier

    def cancel_at_the_svm(name, *rest):
        if name == "svm":
            assert TrainedClassifier.objects.count() == 5
            queue.cancel(Job.objects.get(kind="retrain"))
        return train(name, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(fitting, "train_classifier", cancel_at_the_svm)
        assert retrained().state == "cancelled"
    assert not TrainedClassifier.objects.exists()
    assert retrained().state == "ready"


@pytest.mark.slow
def test_a_job_that_is_run_again_after_a_crash_ends_with_one_of_each(enrol, monkeypatch, request):
    enrol(0), enrol(1)
    run = request.getfixturevalue("held_jobs")
    version = retrained()

    def crash(*_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(comparing, "fill_in", crash)
        with pytest.raises(SystemExit):
            run()
    Job.objects.filter(pk=version.job_id).update(state="queued")
    run()
    version.refresh_from_db()
    assert (version.state, len(version.results), version.classifiers.count()) == ("ready", 12, 12)


def test_it_starts_by_itself_only_once_the_gallery_has_changed_and_settled(enrol, request):
    enrol(0), enrol(1)
    retraining.retrain_if_settled()
    assert not ModelVersion.objects.exists()
    request.getfixturevalue("held_jobs")
    settle(), settle()
    assert ModelVersion.objects.get().is_automatic


@pytest.mark.slow
def test_a_change_that_leaves_the_data_as_it_was_trains_nothing(enrol):
    subject, _ = enrol(0), enrol(1)
    retrained()
    subject.hands.get().save()
    settle()
    assert ModelVersion.objects.count() == 1
    assert not Unsettled.objects.exists()


@pytest.mark.slow
def test_only_old_automatic_versions_that_were_never_live_are_pruned(enrol, monkeypatch, request):
    monkeypatch.setattr(retraining, "AUTOMATIC_VERSIONS_KEPT", 1)
    enrol(0), enrol(1)
    asked_for, was_live, unused = (retrained() for _ in range(3))
    ModelVersion.objects.exclude(pk=asked_for.pk).update(actor="system")
    was_live.activations.create(actor="test")
    enrol(2)
    request.getfixturevalue("held_jobs")
    settle()
    assert [v.pk for v in ModelVersion.objects.all()] == [unused.pk + 1, was_live.pk, asked_for.pk]

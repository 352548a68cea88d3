import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from biometrics import classifiers
from biometrics.classifiers import PAPER_METHODS, dump, load

from .people import people

every_method = pytest.mark.parametrize("name", PAPER_METHODS)


def fitted(name, templates, labels, sized=None, seed=0):
    method = PAPER_METHODS[name]
    settings = {"starts": 2, "epochs": 400} if method.is_network else {}
    return method.build(seed, **settings).fit(method.features(templates, sized), labels)


def split(count):
    """Four templates of each person with their names, then a fifth with the names."""
    everyone = people(count, 5)
    training = [template for scans in everyone.values() for template in scans[:4]]
    tests = [scans[4] for scans in everyone.values()]
    return training, np.repeat(list(everyone), 4), tests, list(everyone)


@pytest.mark.parametrize(
    "estimator",
    [
        classifiers.CodedNetwork(hidden=8, starts=2, epochs=60),
        classifiers.OneAgainstRestSvm(),
        classifiers.PointVotes(),
        classifiers.NearestReference("weighted-euclidean"),
    ],
    ids=repr,
)
def test_estimators_pass_the_checks_of_scikit_learn(estimator):
    results = check_estimator(estimator, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@every_method
@pytest.mark.parametrize("count", [2, 8])
def test_unseen_scans_are_identified_before_and_after_storage(name, count):
    training, labels, tests, names = split(count)
    estimator, rows = (
        fitted(name, training, labels.astype(object)),
        PAPER_METHODS[name].features(tests),
    )
    restored = load(dump(estimator))
    assert estimator.similarity(rows).shape == (count, count)
    assert np.array_equal(restored.similarity(rows), estimator.similarity(rows))
    assert list(restored.predict(rows)) == names


@every_method
def test_one_person_is_either_scored_or_refused_by_name(name):
    training, labels, tests, _ = split(1)
    if PAPER_METHODS[name].prototype.fewest_classes == 2:
        with pytest.raises(ValueError, match="one class"):
            fitted(name, training, labels)
    else:
        scores = fitted(name, training, labels).similarity(PAPER_METHODS[name].features(tests))
        assert scores.shape == (1, 1)
        assert np.isfinite(scores).all()


def test_the_seed_alone_decides_a_network():
    training, labels, _, _ = split(3)
    first, again, other = (fitted("mlp-random", training, labels, seed=s) for s in (1, 1, 2))
    assert np.array_equal(first.weights_, again.weights_)
    assert not np.array_equal(first.code_book_, other.code_book_)


@pytest.mark.parametrize("name", ["svm", "knn"])
def test_one_unknown_scale_takes_size_out_of_every_row(name):
    ((scan,),) = people(1, 1).values()
    rows = PAPER_METHODS[name].features([scan, scan.in_pixels(3), scan.in_pixels(11)])
    assert rows[1] == pytest.approx(rows[0])
    assert rows[2] == pytest.approx(rows[0])


def test_known_scales_keep_their_millimetres_and_points_are_positive():
    ((scan,),) = people(1, 1).values()
    assert np.array_equal(PAPER_METHODS["svm"].features([scan])[0], scan.measurements)
    assert PAPER_METHODS["d1"].features([scan]).min() > 0
    assert PAPER_METHODS["d1"].features([scan.in_pixels(24)]).min() > 0


def test_the_svm_gives_the_margins_of_scikit_learn():
    training, labels, tests, _ = split(5)
    ours, rows = fitted("svm", training, labels), PAPER_METHODS["svm"].features(tests)
    theirs = OneVsRestClassifier(SVC(C=10)).fit(ours.vectors_, labels)
    margins = theirs.decision_function((rows - ours.centre_) / ours.reach_)
    assert ours.decision_function(rows) == pytest.approx(margins, abs=1e-6)

from dataclasses import replace

import numpy as np
import pytest

from biometrics.evaluation.corpus import unwatched
from biometrics.evaluation.methods import Trained
from biometrics.evaluation.population import Population
from biometrics.evaluation.protocols import PROTOCOLS, plan
from biometrics.evaluation.settings import Settings
from biometrics.extraction import Side
from tests.biometrics.evaluation.hands import corpus, run, sample, samples


def counts(report):
    method = report["methods"][0]
    return method["fnmr"]["counts"][0]["of"], method["fmr"]["counts"][0]["of"]


@pytest.mark.parametrize(
    ("protocol", "genuine", "impostor"),
    [
        ("leave-one-out", 24, 24 * 5),
        ("train-n", 6, 6 * 5),
        ("across-visits", 12, 12 * 5),
        ("all-pairs", 6 * 4, 24 * 20 // 2),
        ("open-set", 6, 24 * 4),
    ],
)
def test_each_protocol_makes_the_comparisons_that_it_describes(protocol, genuine, impostor):
    report, _ = run(samples(), protocol=protocol)
    assert counts(report) == (genuine, impostor)
    assert report["methods"][0]["fpir"]["counts"][0]["of"] == 24


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_image_is_compared_with_itself_and_everyone_is_a_stranger_once(protocol):
    population = Population(corpus(samples()))
    layout = plan(population, protocol, 2, seed=0)
    for each in layout.closed + layout.open:
        for column, references in enumerate(each.gallery.values()):
            assert not set(each.probes[each.counted[:, column]]) & set(references)
    strangers = [
        person
        for each in layout.open
        for person in set(population.person[each.probes]) - set(population.owner[[*each.gallery]])
    ]
    assert sorted(strangers) == list(range(6))


@pytest.mark.parametrize("name", ["svm", "weighted-euclidean", "knn"])
def test_test_images_and_strangers_reach_neither_training_nor_the_threshold(name):
    population = Population(corpus(samples()))
    each = plan(population, "open-set", 3, seed=0).open[0]

    def scored():
        method = Trained(name, Settings((name,)))
        method.prepare(population, unwatched)
        return method.score(each, unwatched)

    before = scored()
    unchanged = {each.probes[0], *np.concatenate(list(each.gallery.values()))}
    for at, old in enumerate(population.templates):
        if at not in unchanged:
            wild = replace(old, measurements=old.measurements * 3, points=old.points * 1.5)
            population.templates[at] = wild
    after = scored()
    assert not np.array_equal(before.table[1:], after.table[1:])
    assert np.array_equal(before.table[0], after.table[0])
    assert np.array_equal(before.thresholds, after.thresholds)
    assert np.array_equal(before.search_thresholds, after.search_thresholds)


def test_weighted_distances_keep_their_scale_when_hands_have_two_references():
    report, _ = run(samples(scans=3), ("weighted-absolute",))
    assert report["methods"][0]["fmr"]["value"] < 0.15


def test_left_hands_are_never_compared_with_right_ones():
    lefts = [sample(person, n, f"P{person - 3}") for person in (3, 4, 5) for n in range(2)]
    lefts = [replace(s, template=replace(s.template, side=Side.LEFT)) for s in lefts]
    report, _ = run(samples(3, 2) + lefts)
    assert counts(report) == (12, 12 * 2)
    assert "P0 (left)" in [hand["subject"] for hand in report["methods"][0]["subjects"]]

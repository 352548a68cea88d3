import io
from dataclasses import replace

import numpy as np
import pytest

from biometrics.matching import (
    DEFAULT_THRESHOLD,
    MATCHERS,
    Fused,
    Parameters,
    recalibrate,
    validation,
)
from biometrics.matching.fitting import fit
from biometrics.matching.parameters import SHIPPED
from biometrics.matching.samples import pair_kinds
from tests.biometrics.matching.hands import hand, samples


def test_a_fit_is_repeatable_and_recognises_people_it_never_saw():
    parameters = Parameters.from_bytes(fit(samples(range(12))).to_bytes())
    assert parameters.checksum == fit(samples(range(12))).checksum != Parameters.shipped().checksum
    own, other = Fused(parameters).scores(hand(12, 1), [[hand(12)], [hand(13)]])
    assert own >= DEFAULT_THRESHOLD > other


def test_a_fit_says_what_it_lacks():
    with pytest.raises(ValueError, match="at least 12 people"):
        fit(samples(range(3)))
    with pytest.raises(ValueError, match="two visits"):
        fit([replace(sample, visit="Monday") for sample in samples(range(12))])


def test_validation_scores_every_pair_by_a_fit_that_saw_neither_person(monkeypatch):
    everyone = samples(range(8))
    person_of = {sample.template: sample.person for sample in everyone}

    class Informer:
        """Scores 1 for a pair that the fit didn't see."""

        def __init__(self, fitted_to):
            self.seen = {sample.person for sample in fitted_to}

        def pair_scores(self, templates):
            unseen = [person_of[template] not in self.seen for template in templates]
            return np.outer(unseen, unseen)

    monkeypatch.setattr(validation, "fit", list)
    monkeypatch.setattr(validation, "MATCHERS", {"informer": Informer})
    assert validation.cross_validate(everyone)["synthetic", "informer"].all()


def test_genuine_pairs_need_two_known_visits():
    visits = ["a", "a", "b", ""]
    scans = [replace(samples([0])[0], visit=visit) for visit in visits]
    same, different = pair_kinds([*scans, samples([1])[0]])
    assert np.argwhere(same).tolist() == [[0, 2], [1, 2]]
    assert different.sum() == 4


def test_recalibrating_to_people_who_look_alike_lowers_their_scores():
    templates, steps = [sample.template for sample in samples(range(14))], []
    # Every scan is called a person of its own, so that 14 pairs of strangers are twins.
    refitted = recalibrate(Parameters.shipped(), templates, range(28), lambda *s: steps.append(s))
    for matcher in MATCHERS.values():
        before, after = (
            matcher(fitted).pair_scores(templates).diagonal(1)[::2]
            for fitted in (Parameters.shipped(), refitted)
        )
        assert np.median(after) < DEFAULT_THRESHOLD < before.min()
        assert after.max() < before.min()
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


@pytest.mark.parametrize("people", [0, 1, 3])
def test_recalibrating_to_a_handful_changes_no_score(people):
    few = samples(range(people))
    refitted = recalibrate(Parameters.shipped(), [s.template for s in few], [s.person for s in few])
    before, after = (Fused(p).score(hand(0), [hand(1)]) for p in (Parameters.shipped(), refitted))
    assert after == pytest.approx(before, abs=0.01)


def test_the_shipped_parameters_are_small():
    assert SHIPPED.stat().st_size < 250_000


def npz(**arrays):
    np.savez(file := io.BytesIO(), **arrays)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [b"", b"text", SHIPPED.read_bytes()[:5000], npz(other=[1]), npz(extractor=np.array([print]))],
    ids=["empty", "text", "cut", "other arrays", "pickled"],
)
def test_other_files_are_not_taken_for_parameters(data):
    with pytest.raises(ValueError, match="not a file of parameters"):
        Parameters.from_bytes(data)


def test_parameters_of_another_extractor_are_refused():
    with np.load(SHIPPED) as shipped, pytest.raises(ValueError, match="another extractor"):
        Parameters.from_bytes(npz(**{**shipped, "extractor": 0}))

from dataclasses import replace

import numpy as np
import pytest

from biometrics.extraction.shape import STATION_COUNTS
from biometrics.matching import Parameters
from biometrics.matching.shape import ShapeModel
from tests.biometrics.matching.hands import hand


@pytest.fixture(scope="module")
def model():
    return Parameters.shipped().shape


def shape(identity, placement=0, **changes):
    return replace(hand(identity, placement).shape, **changes)


def scaled(shape, factor, absolute):
    sizes = {name: size * factor for name, size in vars(shape).items() if name != "absolute"}
    return replace(shape, **sizes, absolute=absolute)


def evidence(model, a, b):
    return model.evidence(model.embed([a])[0], model.embed([b]))[0]


def test_evidence_is_for_one_hand_and_against_two_whichever_comes_first(model):
    firsts, seconds = (model.embed([shape(who, visit) for who in range(4)]) for visit in (0, 1))
    table = np.array([model.evidence(first, seconds) for first in firsts])
    assert np.array_equal(table > 0, np.eye(4))
    assert (
        pytest.approx(np.array([model.evidence(s, firsts) for s in seconds]), abs=1e-3) == table.T
    )


def test_size_counts_only_when_both_scales_are_known(model):
    plain = evidence(model, shape(0, absolute=False), shape(0, 1, absolute=False))
    unknown = scaled(shape(0, 1), 3, absolute=False)
    assert evidence(model, shape(0), unknown) == pytest.approx(plain, abs=0.01)
    assert evidence(model, unknown, shape(0)) == pytest.approx(plain, abs=0.01)
    assert 0 < evidence(model, shape(0), shape(0, 1)) - plain < 2
    assert -4 < evidence(model, shape(0), scaled(shape(0, 1), 3, absolute=True)) - plain < -3


def test_a_plaster_costs_its_own_finger_and_not_the_match(model):
    widths = shape(0, 1).widths.copy()
    widths[sum(STATION_COUNTS[:3]) + np.arange(5, 8)] *= 1.2
    probe, bare, plastered = model.embed([shape(0), shape(0, 1), shape(0, 1, widths=widths)])
    before, after = (model.evidence_by_part(probe, other) for other in (bare, plastered))
    assert after["ring finger"] < before["ring finger"] / 2
    assert after["index finger"] == pytest.approx(before["index finger"], rel=0.15)
    assert sum(after.values()) == pytest.approx(model.evidence(probe, plastered[None])[0], abs=1e-3)
    assert sum(after.values()) > 5


def test_a_fit_on_few_people_tells_others_apart():
    rows = [(shape(who, visit), who, visit, "one") for who in range(4) for visit in range(2)]
    model = ShapeModel.from_arrays(ShapeModel.fit(*zip(*rows, strict=True)).to_arrays())
    assert evidence(model, shape(4), shape(4, 1)) > evidence(model, shape(4), shape(5))


def test_a_fit_needs_someone_scanned_twice():
    with pytest.raises(ValueError, match="more than one scan"):
        ShapeModel.fit([shape(0), shape(1)], [0, 1], [0, 0], ["one", "one"])

import json
from dataclasses import replace

import numpy as np
import pytest

from biometrics.classifiers import CodedNetwork
from biometrics.classifiers.studies import PRESETS, TooFewSubjects, published
from biometrics.problems import Unusable
from biometrics.synthetic import SyntheticHand

from .people import people

SHORT = replace(PRESETS["faundez-zanuy"], starts=2, epochs=(50, 200))
KARLOVCEC = PRESETS["karlovcec"]


def ours(table):
    return [row for row in table["rows"] if "Ours" in row]


def test_incomplete_subjects_are_named_and_the_others_keep_their_first_scans():
    complete, left_out = KARLOVCEC.select({"a": range(7), "b": range(4), "c": range(5)})
    assert complete == {"a": [0, 1, 2, 3, 4], "c": [0, 1, 2, 3, 4]}
    assert left_out == {"b": "4 usable; the study needs 5"}


def test_one_complete_subject_is_no_study():
    with pytest.raises(TooFewSubjects, match="two subjects with 10 usable scans"):
        SHORT.select({"a": range(10), "b": range(9)})


def test_the_2007_study_has_a_table_for_each_code_and_split_and_the_svm():
    study = SHORT.run(people(4, 10))
    assert json.loads(json.dumps(study)) == study
    assert len(study["tables"]) == 5 * 2 + 1
    assert all(len(row) == len(t["header"]) for t in study["tables"] for row in t["rows"])
    first = study["tables"][0]
    assert first["title"] == "Network, one output per class: train 5, test 5"
    assert first["note"].startswith("Each start faces 20 genuine and 60 impostor claims.")
    assert ours(first)[1] == ["MSE", 200, "Ours", 100, 0, 100, 0, 0, 0]


def test_only_the_first_scans_train():
    everyone = people(2, 10)
    one, other = everyone.values()
    one[5:], other[5:] = other[5:], one[5:]
    by_five, by_three = SHORT.run(everyone)["tables"][:2]
    assert ours(by_five)[1][3] == 0
    assert ours(by_three)[1][3] == round(100 * 2 / 7, 2)


def test_published_rows_follow_ours(monkeypatch):
    def trained(self, name, split, seed, progress):
        return [["mad", 10_000, *[1] * 6], ["hamming", 10_000, *[2] * 6]]

    monkeypatch.setattr(type(SHORT), "_train", trained)
    tables = {table["title"]: table["rows"] for table in SHORT.run(people(2, 10))["tables"]}
    assert tables["Network, BCH(15,7) code: train 3, test 7"] == [
        ["MAD", 10_000, "Ours", *[1] * 6],
        ["MAD", 10_000, "Published", 98.30, 0.58, 99.43, 0.85, 0.26, 0.44],
        ["Hamming", 10_000, "Ours", *[2] * 6],
    ]


def test_an_interrupted_study_resumes_where_it_stopped_and_gives_the_same_tables(monkeypatch):
    everyone, checkpoints, shares, fits = people(3, 10, noise=0.03), {}, [], []

    def stop_after_seven(share, note):
        if len(checkpoints) == 7:
            raise InterruptedError

    straight = SHORT.run(everyone)
    with pytest.raises(InterruptedError):
        SHORT.run(everyone, 0, stop_after_seven, checkpoints)
    fit = CodedNetwork.fit
    monkeypatch.setattr(CodedNetwork, "fit", lambda *given: fits.append(fit(*given)))
    resumed = SHORT.run(everyone, 0, lambda share, note: shares.append(share), checkpoints)
    assert resumed == straight
    assert len(fits) == 3
    assert shares == sorted(shares)
    assert 0.3 < shares[0] < shares[-1] == 1

    SHORT.run(everyone, 1, checkpoints=checkpoints)
    SHORT.run(people(3, 10), 0, checkpoints=checkpoints)
    assert len(checkpoints) == 30


def test_karlovcec_has_three_rules_and_five_distances_beside_his_figures():
    (table,) = KARLOVCEC.run(people(6, 5))["tables"]
    assert table["rows"][:2] == [
        ["Point-vote k-NN, global rule", 0, 2.13, "6 of 6"],
        ["Point-vote k-NN, majority rule", 0, None, "6 of 6"],
    ]
    assert [row[2] for row in table["rows"][3:]] == [*published.EQUAL_ERROR_RATES.values()][1:]


def test_one_scanners_pixels_serve_as_well_as_millimetres():
    everyone = people(12, 5, noise=0.06)
    in_pixels = {name: [s.in_pixels(12) for s in scans] for name, scans in everyone.items()}
    expected, found = KARLOVCEC.run(everyone), KARLOVCEC.run(in_pixels)
    assert found["tables"][0]["rows"][:-1] == expected["tables"][0]["rows"][:-1]
    assert found["tables"][0]["rows"][-1][1] == pytest.approx(
        expected["tables"][0]["rows"][-1][1], abs=1
    )
    assert "one scanner" in found["notes"][-1]


@pytest.mark.parametrize("preset", PRESETS.values(), ids=list(PRESETS))
def test_a_papers_preprocessing_measures_a_hand_on_a_dark_bed(preset):
    scan = SyntheticHand(1).scan(0, dpi=150, skin=0.2)
    lengths = list(preset.measure(scan.png(), 150).measurements.values())[1:5]
    assert np.allclose(lengths, scan.truth.finger_lengths[1:], rtol=0.08)


def test_the_2007_preprocessing_scales_to_120_dpi_and_keeps_its_fixed_threshold():
    hand = SyntheticHand(1)
    assert SHORT.measure(hand.scan(0, dpi=150, skin=0.2).png(), 150).mm_per_pixel == 25.4 / 120
    with pytest.raises(Unusable):
        SHORT.measure(hand.scan(0, dpi=60, background="light").png(), 60)

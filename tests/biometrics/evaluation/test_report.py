import hashlib
import io
import json
from dataclasses import replace

import numpy as np
import openpyxl
import pypdfium2
import pytest

from biometrics.evaluation.collection import Event
from biometrics.evaluation.corpus import pseudonymised
from biometrics.evaluation.exports import export
from biometrics.evaluation.metrics import equal_error_rate
from biometrics.evaluation.report import evaluate
from biometrics.evaluation.settings import NotEvaluable, Settings
from biometrics.matching import Fused, Parameters
from tests.biometrics.evaluation.hands import corpus, refused, run, sample, samples, template


def found(findings):
    return {(finding["what"], finding["name"]) for finding in findings}


def rates(report):
    return [{**method, "subjects": None} for method in report["methods"]]


def test_figures_can_be_worked_out_again_from_the_exported_scores():
    mislabelled = sample(7, 0, "P0")
    report, rows = run([*samples(), mislabelled], ("fused", "knn"))
    for method in report["methods"]:
        own = [row for row in rows if row["method"] == method["name"]]
        genuine, impostor = ([r for r in own if r["kind"] == k] for k in ("genuine", "impostor"))
        eer = equal_error_rate(*([float(r["score"]) for r in of] for of in (genuine, impostor)))
        assert 0 < method["eer"]["value"] == pytest.approx(eer)
        missed = sum(float(row["score"]) < float(row["threshold"]) for row in genuine)
        assert method["fnmr"]["counts"] == [{"count": missed, "of": 25}]
        assert missed == sum(row["match"] == "false" for row in genuine)


def test_a_score_is_the_one_that_verification_gives():
    _, rows = run(samples(), protocol="train-n")
    row = next(row for row in rows if (row["probe"], row["claimed_subject"]) == ("2_3.jpg", "P2"))
    enrolled = [template(2, n) for n in range(3)]
    expected = Fused(Parameters.shipped()).score(template(2, 3), enrolled)
    assert float(row["score"]) == pytest.approx(expected, rel=1e-4)


def test_a_search_is_made_stricter_by_a_threshold_and_never_laxer():
    report, _ = run(samples(), threshold=0)
    assert report["methods"][0]["fpir"]["counts"] == [{"count": 0, "of": 24}]
    assert report["methods"][0]["fnir"]["counts"] == [{"count": 0, "of": 6}]
    everything = corpus(samples()), Settings(("fused",)), Parameters.shipped(), len
    report = evaluate(*everything, personal_thresholds={"P0": 10_000})
    assert report["methods"][0]["fnir"]["counts"] == [{"count": 1, "of": 6}]


def test_a_refusal_counts_in_frr_and_far_but_not_in_fnmr_or_fmr():
    report, _ = run([*samples(), refused("P0"), refused("P9")], threshold=0)
    method, data = report["methods"][0], report["data"]
    assert method["fnmr"]["counts"] == [{"count": 0, "of": 24}]
    assert method["frr"]["counts"] == [{"count": 1, "of": 25}]
    assert method["fmr"]["counts"] == [{"count": 120, "of": 120}]
    assert method["far"]["counts"] == [{"count": 120, "of": 125}]
    assert data["failure_to_acquire"]["counts"] == [{"count": 2, "of": 26}]
    assert data["failure_to_enrol"]["counts"] == [{"count": 1, "of": 7}]


def test_what_happened_at_capture_reaches_the_report():
    events = [Event("refused", "blurred", "P1"), *[Event("retaken", "", "P2")] * 2]
    report, _ = run(corpus(samples()).with_events(events))
    assert report["data"]["collection"] == [("refused", "blurred", 1), ("retaken", "", 2)]
    assert report["data"]["failure_to_acquire"]["counts"] == [{"count": 1, "of": 25}]


def test_subjects_with_too_few_images_and_repeated_images_are_named():
    copy = replace(sample(0, 0, "P1"), label=replace(sample(0, 0, "P1").label, file="copy.jpg"))
    report, _ = run([*samples(), sample(7, 0), copy])
    assert found(report["exclusions"]) == {("Too few images", "P7"), ("Repeated image", "copy.jpg")}
    assert ("One image, two subjects", "copy.jpg") in found(report["suspects"])
    assert report["data"]["people_tested"] == 6


def test_a_misfiled_image_and_one_person_under_two_names_are_pointed_out():
    assert not run(samples())[0]["suspects"]
    twin = [sample(1, n, "Twin") for n in (4, 5)]
    report, _ = run([*samples(), sample(0, 4, "P5"), *twin])
    suspects = found(report["suspects"])
    assert ("May be misfiled", "0_4.jpg") in suspects
    assert suspects & {("May be one person", "Twin"), ("May be one person", "P1")}
    weak = {hand["subject"] for hand in report["methods"][0]["subjects"] if hand["weak"]}
    assert weak >= {"P5", "P1", "Twin"}


def test_only_groups_of_five_or_more_people_get_rates():
    people = [sample(p, n, sex="male" if p else "female", age=31) for p in range(6) for n in (0, 1)]
    groups = run(people)[0]["methods"][0]["groups"]
    assert [(g["value"], g["people"]) for g in groups] == [("male", 5), ("30 to 44", 6)]


def test_figures_depend_on_the_seed_but_not_on_names_or_the_order_of_people():
    methods = ("geometry", "svm")
    hands = [*samples(), sample(7, 0, "P0")]
    report, _ = run(hands, methods)
    assert run(hands, methods)[0]["checksums"] == report["checksums"]
    reordered = sorted(hands, key=lambda each: each.label.subject, reverse=True)
    hidden, key = pseudonymised(corpus(reordered))
    again, rows = run(hidden, methods)
    assert rates(again) == rates(report) != rates(run(hands, methods, seed=1)[0])
    assert key[rows[0]["probe"]][0] == key[rows[0]["probe_subject"]][1]
    assert not any(name in json.dumps([again, rows]) for name in ('"P0"', "0_0.jpg"))


def test_as_deployed_a_classifier_is_checked_by_geometry_and_personal_thresholds_apply():
    def method(personal):
        settings = Settings(("knn",), threshold=10, as_deployed=True)
        report = evaluate(
            corpus(samples()), settings, Parameters.shipped(), len, personal_thresholds=personal
        )
        return report["methods"][0]

    usual = method({})
    assert usual["title"].endswith("checked by geometry")
    assert usual["stranger_fmr"]["value"] <= 1 / 4  # Only one of four enrolled hands comes first.
    strict = method({f"P{person}": 1e6 for person in range(6)})
    assert usual["fnmr"]["value"] < strict["fnmr"]["value"] == 1


def test_a_preset_sets_the_protocol_and_names_incomplete_subjects():
    report, _ = run(samples(4, 5) + samples()[-4:], (), preset="karlovcec")
    assert report["protocol"].startswith("Train 4, test the rest")
    assert len(report["methods"]) == 6
    assert found(report["exclusions"]) == {("Too few images", "P5")}
    assert "2.13" in json.dumps(report["study"])


@pytest.mark.parametrize(
    ("hands", "settings", "cause"),
    [
        (lambda: samples(1), {}, "needs two people"),
        (lambda: samples(3, 1), {}, "hands with two images"),
        (lambda: samples(3, 2), {"protocol": "across-visits"}, "images from two visits"),
        (lambda: [refused("P0"), refused("P1")], {}, "0 could be measured"),
        (samples, {"preset": "faundez-zanuy"}, "10 usable scans"),
        (samples, {"genuine_prior": np.nan}, "genuine prior must be"),
    ],
)
def test_what_cannot_be_evaluated_is_refused_with_its_cause(hands, settings, cause):
    with pytest.raises(NotEvaluable, match=cause):
        run(hands(), **settings)


def test_every_export_states_its_origin_marks_synthetic_data_and_keeps_text_as_text():
    hands = [*samples(), sample(7, 0, "=1+1"), sample(8, 0, "<b>Žiga 手")]
    report, rows = run(replace(corpus(hands), name="<i>Bench & co"), seed=4321)
    files = export(report)
    pages = [p.get_textpage().get_text_range() for p in pypdfium2.PdfDocument(files["report.pdf"])]
    book = openpyxl.load_workbook(io.BytesIO(files["report.xlsx"]))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
    workbook = " ".join(str(cell.value) for cell in cells)
    for text in (" ".join(pages), workbook, files["report.json"].decode(), rows[0]["about"]):
        for fact in ("<i>Bench & co", "Leave one out", "=1+1", "<b>Žiga", "4321", "scikit-learn"):
            assert fact in text
        assert report["checksums"]["templates"] in text
    assert all("SYNTHETIC" in text for text in [*pages, workbook, rows[0]["about"]])
    assert "Summary" in pages[0]
    assert not any(cell.data_type == "f" for cell in cells)
    assert "'=1+1" in {row["probe_subject"] for row in rows}
    header, fused = list(book["Verification"].values)[:2]
    assert dict(zip(header, fused, strict=True))["FMR count of"] == 120


def test_the_report_holds_the_checksum_of_its_scores():
    file = io.BytesIO()
    report = evaluate(corpus(samples()), Settings(("geometry",)), Parameters.shipped(), file.write)
    assert report["checksums"]["scores.csv"] == hashlib.sha256(file.getvalue()).hexdigest()

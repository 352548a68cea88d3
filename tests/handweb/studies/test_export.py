import csv
import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from biometrics.classifiers.studies import PRESETS
from handweb.audit.models import Entry
from handweb.cli.evaluate import main
from handweb.enrolment.sessions import undo
from handweb.errors import Refused
from handweb.evaluations.reports import download, read_report
from handweb.privacy.erasure import erase_subject
from handweb.studies.export import export_study
from handweb.studies.worklist import start_visit
from handweb.subjects.consent import record_consent
from tests.handweb.evaluations.helpers import evaluate
from tests.handweb.studies.collecting import complete, let_pass, plan, scan, visit
from tests.site import ACTOR

pytestmark = pytest.mark.usefixtures("site")


def opened(pieces):
    return zipfile.ZipFile(io.BytesIO(b"".join(pieces)))


def table(archive, name):
    return list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig"))))


def eventful_visit(place):
    enrolment = start_visit(place, ACTOR)
    scan(enrolment)
    scan(enrolment, spread=0)
    undo(scan(enrolment), ACTOR, "Zabriskie sneezed")
    scan(enrolment, identity=999)
    complete(enrolment)


def evaluate_export(study, folder, *arguments):
    (path := folder / "study.zip").write_bytes(b"".join(export_study(study, ACTOR)))
    main([str(path), *arguments, "--out", str(folder)])
    return json.loads((folder / "report.json").read_text())


def figures(report):
    methods = [
        method | {"subjects": [hand | {"subject": ""} for hand in method["subjects"]]}
        for method in report["methods"]
    ]
    data = report["data"] | {"name": "", "source": "", "reading": ""}
    return methods, data, report["study"]


def test_the_export_is_lossless_and_names_nobody():
    study, [place, private] = plan()
    eventful_visit(place), eventful_visit(private)
    record_consent(private.subject, "the subject", ACTOR, allows_export=False)
    archive = opened(export_study(study, ACTOR))

    labels = table(archive, "labels.csv")
    assert [row["file"] for row in labels] == [f"images/{place}_1_{n}.png" for n in (1, 2, 3)]
    assert {(row["subject"], row["dpi"], row["synthetic"]) for row in labels} == {
        (place.pseudonym, "100", "true")
    }
    assert {row["subject"] for row in table(archive, "collection.csv")} == {place.pseudonym}
    first = study.samples().first().scan
    original = Image.open(io.BytesIO(first.read_file("original")))
    assert np.array_equal(Image.open(archive.open(labels[0]["file"])), original)

    outline = first.measured.outline
    assert float(table(archive, "measurements.csv")[0]["area"]) == outline["measurements"]["area"]
    assert float(table(archive, "points.csv")[0]["y48"]) == outline["points"][47][1]
    assert table(archive, "chain_codes.csv")[0]["chain_code"] == outline["chain_code"]
    text = "".join(archive.read(n).decode() for n in archive.namelist() if "images/" not in n)
    for secret in ("Zabriskie", "P1", place.subject_id, first.pk):
        assert str(secret) not in text
    assert Entry.objects.get(action="hand.exported").subject == place.subject_id


def test_someone_who_is_erased_during_the_download_is_left_out():
    study, places = plan()
    early, late = sorted(places, key=str)
    visit(early), eventful_visit(late)
    pieces = iter(export_study(study, ACTOR))
    start = next(pieces)
    erase_subject(late.subject, ACTOR)
    archive = opened([start, *pieces])
    assert {row["subject"] for row in table(archive, "labels.csv")} == {early.pseudonym}
    assert table(archive, "collection.csv") == []


def test_with_nobody_sharing_there_is_no_export():
    study, [place] = plan(people=1)
    visit(place)
    refusal = record_consent(place.subject, "the subject", ACTOR)
    with pytest.raises(Refused, match="nothing to export"):
        export_study(study, ACTOR)
    refusal.expires_at = refusal.signed_at  # The earlier yes outlasts it.
    refusal.save()
    with pytest.raises(Refused, match="nothing to export"):
        export_study(study, ACTOR)


def test_evaluating_the_export_gives_the_sites_figures(tmp_path):
    study, places = plan(people=4)
    for place in places:
        visit(place)
    eventful_visit(places[0]), visit(places[1])
    record_consent(places[3].subject, "the subject", ACTOR, allows_export=False)
    ours = read_report(evaluate(source=f"export:{study.pk}", methods=["fused", "euclidean"]))
    theirs = evaluate_export(study, tmp_path, "--method", "fused", "--method", "euclidean")
    assert figures(ours) == figures(theirs)
    assert ours["data"]["failure_to_acquire"]["counts"] == [{"count": 1, "of": 16}]
    assert ours["methods"][0]["fnmr"]["counts"][0]["count"] >= 1  # The flagged scan.


@pytest.mark.slow
def test_the_papers_study_of_the_export_gives_the_sites_tables(tmp_path, monkeypatch):
    quick = replace(PRESETS["faundez-zanuy"], starts=2, epochs=(20, 40))
    monkeypatch.setitem(PRESETS, "faundez-zanuy", quick)
    study, places = plan(people=6, scans_per_visit=5, gap_hours=24)
    for place in places:
        visit(place)
    let_pass(days=1)
    eventful_visit(places[0])
    for place in places[1:]:
        visit(place)

    evaluation = evaluate(source=f"study:{study.pk}", preset="faundez-zanuy")
    ours = read_report(evaluation)
    assert "6 subjects with 10 scans each" in ours["study"]["notes"][0]
    assert [row[0] for row in ours["data"]["collection"]] == ["flagged", "refused", "retaken"]
    assert ours["synthetic"]
    assert b"".join(download(evaluation, "pdf", ACTOR)).startswith(b"%PDF")
    assert figures(ours) == figures(evaluate_export(study, tmp_path, "--preset", "faundez-zanuy"))

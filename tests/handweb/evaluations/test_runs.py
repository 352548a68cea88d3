import csv
import hashlib
import io
import json
from dataclasses import astuple, fields

import pytest

from biometrics.classifiers.studies import PRESETS
from biometrics.evaluation.collection import write_events
from biometrics.evaluation.datasets import Label
from biometrics.tables import write_csv
from handweb.audit.models import Entry
from handweb.capture.intake import Upload
from handweb.capture.models import Scan
from handweb.cli.evaluate import main
from handweb.enrolment import sessions
from handweb.enrolment.evidence import gather
from handweb.enrolment.models import Take
from handweb.errors import Refused
from handweb.evaluations import runs, sources
from handweb.evaluations.models import Chunk, Participant
from handweb.evaluations.reports import read_report, view_names
from handweb.gallery.hands import current_version, drop_sample
from handweb.gallery.models import Sample
from handweb.jobs import queue
from handweb.policy.rules import change_policy
from handweb.privacy.erasure import erase_subject
from handweb.subjects.register import update_subject
from handweb.training.models import Activation, ModelVersion
from tests.handweb.evaluations.helpers import NAMES, evaluate, exported, new_dataset
from tests.site import ACTOR


@pytest.fixture
def people(enrol):
    return [enrol(n, code=f"code-{name}", last_name=name) for n, name in enumerate(NAMES, 1)]


def test_the_gallery_and_its_export_give_the_same_figures_refusals_included(people, tmp_path):
    sitting = sessions.open_session(people[0], ACTOR)
    sessions.add_scan(sitting, Upload(b"no image", "a.jpg", None), ACTOR)
    drop_sample(Sample.objects.last(), ACTOR)
    ours = read_report(evaluate(methods=["fused", "svm"]))

    labels, events = gather(Sample.objects.all(), Take.objects.all())
    for label in labels:
        (tmp_path / label.file).write_bytes(Scan.objects.get(pk=label.file).read_file("original"))
    header = [field.name for field in fields(Label)]
    (tmp_path / "labels.csv").write_bytes(write_csv([header, *map(astuple, labels)]))
    (tmp_path / "collection.csv").write_bytes(write_events(events))
    main([str(tmp_path), "--method", "fused", "--method", "svm", "--out", str(tmp_path / "out")])
    theirs = json.loads((tmp_path / "out" / "report.json").read_text())

    assert ours["data"]["collection"] == [["dropped", "", 1], ["refused", "not_an_image", 1]]
    assert ours["data"]["failure_to_acquire"]["counts"] == [{"count": 1, "of": 9}]
    for report in (ours, theirs):
        report["data"] |= {"name": "", "source": "", "reading": ""}
        for method in report["methods"]:
            method["subjects"] = [hand | {"subject": ""} for hand in method["subjects"]]
    assert (ours["data"], ours["methods"]) == (theirs["data"], theirs["methods"])


def test_a_report_outlives_an_erasure_unchanged_but_leads_to_nobody_and_cannot_be_rerun(people):
    evaluation = evaluate()
    before = exported(evaluation)
    text = (before["json"] + before["csv"]).decode()
    secrets = [*NAMES, *(str(row.pk) for row in [*people, *Scan.objects.all()])]
    assert not any(secret in text for secret in secrets)
    assert sorted(code for _, code in view_names(evaluation, ACTOR)) == [p.code for p in people]
    finished = Entry.objects.get(action="evaluation.finished")
    assert finished.details["pdf"] == hashlib.sha256(before["pdf"]).hexdigest()

    erase_subject(people[0], ACTOR)

    evaluation.refresh_from_db()
    assert exported(evaluation) == before
    assert evaluation.obstacle == "erased"
    assert len(view_names(evaluation, ACTOR)) == Participant.objects.count() == 0
    with pytest.raises(Refused, match="has been erased"):
        runs.rerun(evaluation, ACTOR)


def test_a_rerun_takes_the_same_scans_however_the_gallery_has_grown(people, enrol):
    first = evaluate()
    enrol(4)
    assert runs.rerun(first, ACTOR).checksum == first.checksum != evaluate().checksum
    drop_sample(Sample.objects.first(), ACTOR)
    assert "has since been dropped" in runs.rerun(first, ACTOR).error


def test_an_erasure_during_a_run_stops_it_and_leaves_nothing(people, monkeypatch):
    def erase_midway(report):
        erase_subject(people[0], ACTOR)
        return []

    monkeypatch.setattr("biometrics.evaluation.report.summarise", erase_midway)
    evaluation = evaluate()
    assert (evaluation.state, evaluation.obstacle) == ("cancelled", "erased")
    assert not Chunk.objects.exists()


def test_as_deployed_uses_the_live_settings_on_people_who_did_not_calibrate(people):
    version = ModelVersion.objects.create(
        state="ready", seed=0, starts=1, epochs=1, hands=3, scans=9, basis=current_version()
    )
    version.members.create(subject=people[0], side="right", scans=[], calibrated=True)
    Activation.objects.create(version=version, method="geometry")
    change_policy(ACTOR, method="geometry", threshold=33)
    update_subject(people[1], ACTOR, threshold=77)

    evaluation = evaluate(as_deployed=True, methods=["fused"], threshold=5)

    rows = list(csv.DictReader(io.StringIO(exported(evaluation)["csv"].decode())))
    codes = dict(view_names(evaluation, ACTOR))
    used = {(row["method"], codes[row["claimed_subject"]], row["threshold"]) for row in rows}
    assert used == {("geometry", "code-Birch", "77.0"), ("geometry", "code-Cedar", "33.0")}
    assert "calibrated on them: 1." in " ".join(read_report(evaluation)["notes"])


def test_people_who_are_left_out_of_the_gallery_are_accounted_for(people, monkeypatch):
    monkeypatch.setattr(sources, "MAX_IMAGES", 7)
    drawn = runs.propose("gallery")
    assert drawn.reading == "6 enrolled scans of 2 people."
    assert "drawn at random" in drawn.evaluation.notes[-1]
    drawn.participants[0].subject.consents.all().delete()
    with pytest.raises(Refused, match="consent has lapsed: 1"):
        runs.propose("gallery")
    with pytest.raises(Refused, match="no longer consents"):
        runs.start(drawn, ACTOR)


def test_a_cancelled_study_resumes_with_its_finished_parts(site, monkeypatch):
    dataset, seen = new_dataset(scans=5), []

    def tables(hands, sized, seed, progress, checkpoints):
        seen.append(dict(checkpoints))
        if not checkpoints:
            checkpoints["first"] = b"done"
            queue.cancel(dataset.evaluations.get().job)
            checkpoints["too late"] = b"done"
        return []

    monkeypatch.setattr(PRESETS["karlovcec"], "_tables", tables)
    stopped = evaluate(f"dataset:{dataset.pk}", preset="karlovcec", methods=["d1"])
    assert stopped.state == "cancelled"
    assert runs.resume(stopped, ACTOR).is_finished
    assert seen == [{}, {"first": b"done"}]
    assert not stopped.chunks.filter(name__startswith="checkpoint").exists()


def test_too_little_data_fails_with_its_cause(site):
    source = f"dataset:{new_dataset().pk}"
    with pytest.raises(Refused, match="10 usable scans"):
        runs.propose(source, preset="faundez-zanuy")
    evaluation = evaluate(source, protocol="across-visits")
    assert evaluation.state == "failed"
    assert "images from two visits" in evaluation.error

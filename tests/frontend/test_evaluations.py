import pytest
from django.urls import reverse

from frontend.evaluations.forms import EvaluationForm
from handweb.evaluations.models import Dataset, Evaluation
from handweb.privacy.erasure import erase_subject
from tests.handweb.evaluations.helpers import archive, described, evaluate, new_dataset
from tests.site import ACTOR


def page(client, route, *arguments, **query):
    response = client.get(reverse(f"evaluations:{route}", args=arguments), query)
    assert response.status_code == 200
    return response.text


def asked(**changes):
    usual = {field.name: field.initial for field in EvaluationForm() if field.initial}
    chosen = {"source": "gallery", "protocol": "leave-one-out", "binarisation": "adaptive"}
    return usual | chosen | changes


@pytest.mark.parametrize(
    ("route", "advice"),
    [
        ("index", "Start one"),
        ("datasets", "Ask an administrator"),
        ("operations", "Choose the days"),
    ],
)
def test_an_empty_list_says_what_to_do(auditor, route, advice):
    assert advice in page(auditor, route)


def test_an_administrator_sees_each_files_reading_and_an_auditor_only_the_counts(admin, auditor):
    sent = described(name="<b>Bench", content=archive())
    shown = admin.post(reverse("evaluations:new_dataset"), sent, follow=True)
    assert "<td>Alder/0.jpg</td><td>Alder</td>" in shown.text
    assert auditor.get(shown.request["PATH_INFO"]).status_code == 403
    source = f"dataset:{Dataset.objects.get().pk}"
    preview = auditor.post(reverse("evaluations:preview"), asked(source=source)).text
    for text in (preview, page(auditor, "datasets")):
        assert "6 images of 3 people (2 each), going by a folder for each person" in text
        assert "&lt;b&gt;Bench" in text
        assert "Alder" not in text


def test_a_run_that_cannot_start_keeps_the_form_and_says_why(auditor):
    new = reverse("evaluations:new")
    assert "needs two people" in auditor.post(new, asked()).text
    assert "Tick at least one" in auditor.post(new, asked(methods=[])).text
    assert not Evaluation.objects.exists()


def test_a_preset_is_run_from_the_form_and_no_tab_shows_a_name(auditor, admin):
    source = f"dataset:{new_dataset(scans=5).pk}"
    auditor.post(reverse("evaluations:new"), asked(source=source, run="karlovcec"))
    pk = Evaluation.objects.get().pk
    names = ("summary", "study", "curves", "scores", "people", "data", "method")
    tabs = {tab: page(auditor, "tab", pk, tab) for tab in names}
    assert "2.13" in tabs["study"]
    assert "S01" in tabs["people"]
    assert not any("Alder" in text for text in tabs.values())
    assert page(auditor, "tab", pk, "curves", method="d1").count("Euclidean distance</li>") == 0
    assert tabs["curves"].count("Euclidean distance</li>") == 4
    assert auditor.get(reverse("evaluations:names", args=[pk])).status_code == 403
    assert "Alder" in page(admin, "names", pk)


def test_after_an_erasure_the_report_shows_that_it_cannot_be_rerun(auditor, enrol):
    first, _ = enrol(1), enrol(2)
    pk = evaluate().pk
    assert "Rerun on the same scans" in page(auditor, "detail", pk)
    erase_subject(first, ACTOR)
    text = page(auditor, "detail", pk)
    assert "It can no longer be rerun." in text
    assert "Rerun on the same scans" not in text


def test_only_its_owner_or_an_administrator_may_cancel_a_run(auditor, admin, held_jobs):
    pk = evaluate(f"dataset:{new_dataset().pk}").pk
    assert "<progress" in page(auditor, "detail", pk)
    assert "/cancel/" not in page(auditor, "detail", pk)
    assert "Cancel" in page(admin, "detail", pk)
    assert auditor.get(reverse("evaluations:export", args=[pk, "pdf"])).status_code == 409

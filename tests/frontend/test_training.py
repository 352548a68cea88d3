from django.urls import reverse
from django.utils.html import strip_tags

from handweb.policy.models import Policy
from handweb.recognition.attempts import start_verification
from handweb.training import versions
from handweb.training.models import Comparison, ModelVersion
from tests.site import ACTOR
from tests.training import retrained

INDEX = "/models/"


def test_a_new_site_says_how_versions_come_about(admin):
    assert "No versions yet" in admin.get(INDEX).text


def test_an_administrator_retrains_compares_activates_and_rolls_back(admin, enrol):
    enrol(0), enrol(1)
    page = admin.post(reverse("training:retrain"), {"starts": 1, "epochs": 100}, follow=True).text
    assert page.count("line series-") >= 5
    version = ModelVersion.objects.get()
    page = admin.post(reverse("training:compare"), {"second": version.pk}, follow=True).text
    assert f"Activate version {version.pk}" in page
    assert "0/6 · 95% bound" in strip_tags(page)
    assert "show no clear difference" in page

    activate = reverse("training:activate", args=[Comparison.objects.get().pk])
    assert f"{version} is live" in admin.post(activate, {"second": version.pk}, follow=True).text
    admin.post(reverse("training:method"), {"method": "knn"})
    assert Policy.current().method == "knn"
    assert "geometry decides alone" in admin.post(reverse("training:roll_back"), follow=True).text
    assert versions.live_version() is None


def test_a_comparison_marks_only_a_difference_that_the_intervals_bear_out(auditor):
    def rate(errors, low, high):
        counts = [{"count": errors, "of": 100}]
        return {"value": errors / 100, "low": low, "high": high, "counts": counts}

    row = {"method": "fused", "error": "false_non_match", "threshold": 40}
    figures = [
        row | {"first": rate(30, 0.2, 0.4), "second": rate(2, 0.01, high)} for high in (0.1, 0.25)
    ]
    made = Comparison.objects.create(figures=figures, finished=True, threshold=40, revision=0)
    page = auditor.get(reverse("training:comparison", args=[made.pk]))
    marks = [[cell["fewer"] for cell in row["cells"]] for row in page.context["rows"]]
    assert marks == [[False, True], [False, False]]
    assert "differ clearly in 1 row<" in page.text


def test_a_setting_out_of_range_is_named(admin):
    referer = {"Referer": f"http://testserver{INDEX}"}
    page = admin.post(reverse("training:retrain"), {"starts": 99}, headers=referer, follow=True)
    assert "Starts: Ensure this value is less than or equal to 50" in page.text


def test_an_auditor_sees_versions_and_comparisons_without_names_or_controls(auditor, enrol):
    enrol(0, first_name="Hazel"), enrol(1)
    first, second = retrained(), retrained()
    pages = [
        auditor.get(INDEX),
        auditor.get(reverse("training:version", args=[first.pk])),
        auditor.post(
            reverse("training:compare"), {"first": first.pk, "second": second.pk}, follow=True
        ),
    ]
    assert "Errors of the matchers" in pages[-1].text
    for page in pages:
        assert page.status_code == 200
        assert not [
            word for word in ("Hazel", "P001", "Retrain now", "Activate") if word in page.text
        ]


def test_a_running_retraining_can_be_followed_by_both_and_cancelled_by_one(
    admin, auditor, enrol, request
):
    enrol(0), enrol(1)
    request.getfixturevalue("held_jobs")
    address = reverse("training:version", args=[retrained().pk])
    assert "Cancel" in admin.get(address).text
    assert "<progress" in auditor.get(address).text
    assert "/cancel/" not in auditor.get(address).text


def test_opinions_cover_all_methods_and_keep_names_as_text(operator, enrol, upload):
    subject, _ = enrol(0, first_name="<b>"), enrol(1)
    attempt = start_verification(subject, upload(0, 10), ACTOR)
    address = reverse("training:opinions", args=[attempt.pk])
    assert address in operator.get(reverse("recognition:attempt", args=[attempt.pk])).text
    untrained = operator.get(address).text
    assert untrained.count('<th scope="row">') == 2
    assert "after the next retraining" in untrained
    retrained()
    page = operator.get(address).text
    assert page.count(" of 2<") == 12
    assert "&lt;b&gt;" in page
    attempt.scan.delete()
    assert "nothing to ask about" in operator.get(address).text

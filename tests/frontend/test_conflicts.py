import pytest
from django.urls import reverse

from handweb.enrolment.sessions import enrol_uploads
from handweb.gallery.models import Sample
from handweb.privacy.erasure import erase_subject
from tests.frontend.fragments import read
from tests.site import ACTOR


@pytest.fixture
def first(enrol):
    return enrol(1, code="FIRST")


@pytest.fixture
def held(first, new_subject, upload):
    return enrol_uploads(new_subject("SECOND"), [upload(1, n) for n in (3, 4, 5)], ACTOR)


def test_an_operator_goes_on_while_an_administrator_compares(operator, admin, held):
    outcome = read(operator, "enrolment:session", held.pk)
    assert "Held for an administrator" in outcome
    assert "Who is next?" in outcome
    assert operator.post(reverse("enrolment:resolve", args=[held.pk])).status_code == 403
    assert "FIRST scoring" in read(admin, "enrolment:conflicts")
    comparison = read(admin, "enrolment:conflict", held.pk)
    assert "Already enrolled: FIRST" in comparison
    assert "Where the outlines differ" in comparison


def test_a_held_subjects_page_leads_an_administrator_to_the_decision(operator, admin, held):
    assert "Held as a duplicate" in read(operator, "subjects:detail", held.subject_id)
    assert "Compare and decide" in read(admin, "subjects:detail", held.subject_id)


def test_a_merge_ends_at_the_spare_record(admin, first, held):
    ruling = {"ruling": "merge", "other": first.pk}
    page = admin.post(reverse("enrolment:resolve", args=[held.pk]), ruling, follow=True)
    assert page.context["subject"].code == "SECOND"
    assert "If this record is a spare, erase it" in page.text


@pytest.mark.parametrize(
    ("ruling", "samples"), [("accept", [3, 3]), ("merge", [6, 0]), ("reject", [3, 0])]
)
def test_each_ruling_puts_the_scans_where_it_says(admin, first, held, ruling, samples):
    admin.post(reverse("enrolment:resolve", args=[held.pk]), {"ruling": ruling, "other": first.pk})
    owners = list(Sample.objects.values_list("hand__subject__code", flat=True))
    assert [owners.count("FIRST"), owners.count("SECOND")] == samples
    assert "No conflicts" in read(admin, "enrolment:conflicts")


def test_a_conflict_can_still_be_resolved_after_the_other_subject_is_erased(admin, first, held):
    erase_subject(first, ACTOR)
    assert "The other subject has been erased" in read(admin, "enrolment:conflict", held.pk)

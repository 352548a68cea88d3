"""One subject, the settings, the notice and the log, as an administrator's pages change them."""

from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.forms import model_to_dict
from django.utils import timezone

from frontend.templatetags.ui import period
from handweb.audit.log import record
from handweb.audit.models import Entry
from handweb.errors import Refused
from handweb.policy.models import EDITABLE, Policy
from handweb.recognition.attempts import start_verification
from handweb.subjects.models import Subject
from tests.frontend.fragments import read
from tests.site import ACTOR


def save_settings(admin, **changes):
    return admin.post("/settings/", model_to_dict(Policy.current(), EDITABLE) | changes)


def test_details_are_edited_and_a_bad_value_keeps_what_was_typed(admin, new_subject):
    subject, _ = new_subject("a1"), new_subject("B2")
    address = f"/subjects/{subject.pk}/edit/"
    assert "already has this code" in admin.post(address, {"code": "b2"}).text
    page = admin.post(address, {"code": "a1", "first_name": "Typed", "birth_year": 3000})
    assert "in the future" in page.text
    assert "Typed" in page.text
    admin.post(address, {"code": "A1", "external_reference": "HR-7"})
    assert Subject.objects.get(code="A1").external_reference == "HR-7"


@pytest.mark.parametrize("status", ["suspended", "exempt"])
def test_a_status_stops_recognition_until_it_is_lifted(admin, enrol, upload, status):
    subject = enrol(1)
    address = f"/subjects/{subject.pk}/status/"
    admin.post(address, {"status": status, "status_reason": "Check their card."})
    with pytest.raises(Refused, match=status):
        start_verification(subject, upload(1, 10), ACTOR)
    admin.post(address, {"status": "active", "status_reason": "Check their card."})
    start_verification(subject, upload(1, 10), ACTOR)
    assert Subject.objects.get().status_reason == ""


def test_a_personal_threshold_shows_its_rate_and_can_be_taken_away(admin, new_subject):
    address = f"/subjects/{new_subject().pk}/threshold/"
    preview = admin.get(address, {"threshold": 33}, headers={"HX-Request": "true"})
    assert "<strong>1 in 2,000</strong>" in preview.text
    for typed, kept in (("33", 33), ("5", 33), ("nan", 33), ("", None)):
        admin.post(address, {"threshold": typed})
        assert Subject.objects.get().threshold == kept


def test_withdrawal_asks_first_then_erases_and_gives_a_nameless_receipt(admin, new_subject):
    address = f"/privacy/subjects/{new_subject(last_name='Quill').pk}/withdraw/"
    assert "Quill" in admin.get(address).text
    assert Subject.objects.exists()
    receipt = admin.post(address, follow=True)
    assert "Consent was withdrawn" in receipt.text
    assert "Quill" not in receipt.text
    assert not Subject.objects.exists()
    found = admin.get("/privacy/receipts/", {"id": receipt.context["receipt"].pk})
    assert len(found.context["receipts"]) == 1


def test_a_change_of_setting_is_saved_listed_and_logged(admin):
    assert "1 in 10,000" in admin.get("/settings/").text
    assert save_settings(admin, threshold=10).context["form"].errors
    save_settings(admin, threshold=45)
    assert "40.0 → <strong>45.0" in admin.get("/settings/").text
    assert Entry.objects.get(action="setting.changed").details["after"] == "45.0"


def test_settings_that_erase_are_saved_only_for_the_loss_that_was_shown(admin, new_subject):
    for days in (50, 100):
        new_subject(last_used_at=timezone.now() - timedelta(days), consent=False)
    page = save_settings(admin, subject_retention_days=70)
    assert "Yes, erase 1 subject" in page.text
    asked = page.context["asked"]
    assert save_settings(admin, subject_retention_days=7, confirm=asked).status_code == 200
    assert Subject.objects.count() == 2
    save_settings(admin, subject_retention_days=70, confirm=asked)
    assert Subject.objects.count() == 1


def test_a_new_notice_leaves_the_signed_one_as_it_was(admin, operator, auditor, new_subject):
    subject = new_subject(last_name="Quill")
    words = {"organisation": "A lab", "purpose": "A door.", "term_months": 12, "contact": "Us"}
    for _ in ("published", "unchanged"):
        admin.post("/privacy/notice/new/", words)
    save_settings(admin, subject_retention_days=500)

    old, current = operator.get("/privacy/notice/1/").text, operator.get("/privacy/notice/").text
    assert all(text in old for text in ("36 months", "3 years", "has been replaced"))
    assert all(text in current for text in ("version 3", "A door.", "12 months", "500 days"))
    assert (
        'href="/privacy/notice/1/"' in admin.get(f"/privacy/subjects/{subject.pk}/consents/").text
    )
    assert "Quill" in operator.get("/privacy/notice/", {"subject": subject.pk}).text
    assert "Quill" not in auditor.get("/privacy/notice/", {"subject": subject.pk}).text


def test_the_log_shows_a_subjects_code_to_administrators_alone(admin, auditor, new_subject):
    query = {"subject": new_subject("QX-1").pk, "action": "consent.recorded"}
    assert len(auditor.get("/audit/", query).context["rows"]) == 1
    assert "QX-1" in admin.get("/audit/", query).text
    assert "QX-1" not in auditor.get("/audit/", query).text
    assert b"QX-1" not in admin.get("/audit/export.csv").getvalue()


def test_the_log_shows_a_checksum_whole_so_that_it_can_be_compared(auditor):
    record(ACTOR, "evaluation.finished", pdf="ab" * 32)
    assert "ab" * 32 in read(auditor, "audit:index")


def test_a_log_that_was_never_checked_is_not_said_to_have_failed(auditor):
    assert "Last check of the log None yet" in read(auditor, "home:index")
    auditor.post("/audit/verify/")
    assert "Last check of the log Intact" in read(auditor, "home:index")


def test_a_period_is_given_in_years_only_when_that_is_exact():
    words = {0: "0 days", 1: "1 day", 365: "1 year", 1095: "3 years", 1096: "1,096 days"}
    assert {days: period(days) for days in words} == words


def test_an_auditor_finds_a_cut_off_log_and_is_reminded_of_it(auditor):
    checkpoint = auditor.get("/audit/checkpoint.json").getvalue()

    def verify():
        file = SimpleUploadedFile("checkpoint.json", checkpoint)
        return auditor.post("/audit/verify/", {"checkpoint": file}, follow=True).text

    assert "The log is intact" in verify()
    Entry.objects.filter(pk__gt=1).delete()
    assert "The log was cut off" in verify()
    assert "failed its check" in auditor.get("/").text

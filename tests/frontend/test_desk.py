from handweb.recognition.lockouts import FAILURES_ALLOWED
from handweb.recognition.models import Attempt
from handweb.subjects.models import Group
from tests.frontend.fragments import read, send, text_of
from tests.site import hand_file


def verify(client, subject, image, **fields):
    return text_of(send(client, "recognition:scan_to_verify", subject.pk, images=[image], **fields))


def identify(client, image, **fields):
    return text_of(send(client, "recognition:scan_to_identify", images=[image], **fields))


def test_a_code_leads_to_the_scanner_and_the_right_hand_matches_once(operator, enrol):
    subject = enrol(1, code="P1")
    assert "Scan their right hand" in operator.get("/verify/?q=p1", follow=True).text
    assert "This is P1" in verify(operator, subject, hand_file(1, 10))
    assert "Try again This very picture" in verify(operator, subject, hand_file(1, 10))


def test_a_rejection_comes_with_words_for_the_person(operator, enrol):
    subject = enrol(1)
    assert "not like the one enrolled" in verify(operator, subject, hand_file(2, 10))
    assert "This is a left hand" in verify(operator, subject, hand_file(1, 10, side="left"))
    assert "Check that the stated dpi" in verify(operator, subject, hand_file(2, 11), dpi=200)


def test_the_failure_that_starts_a_lockout_says_so_and_offers_to_clear_it(operator, enrol):
    subject = enrol(1)
    pages = [verify(operator, subject, hand_file(2, 10)) for _ in range(FAILURES_ALLOWED)]
    assert ["Clear the lockout" in page for page in pages] == [False] * 4 + [True]
    assert "P001 is locked out" in identify(operator, hand_file(1, 10))


def test_the_page_says_why_someone_cant_be_verified(operator, new_subject):
    assert "Nobody is enrolled yet" in read(operator, "recognition:verify")
    assert "Enrol them first" in read(operator, "recognition:verify_subject", new_subject().pk)
    unasked = new_subject(consent=False)
    assert "Record consent" in read(operator, "recognition:verify_subject", unasked.pk)
    assert "no current consent" in verify(operator, unasked, hand_file(1, 10))
    assert not Attempt.objects.exists()


def test_identification_names_someone_or_says_unknown(operator, enrol):
    visitors = Group.objects.create(name="Visitors")
    enrol(1, code="P1")
    enrol(2, groups=[visitors])
    assert "Unknown No match among 2 enrolled" in identify(operator, hand_file(3, 10))
    assert "among 1 enrolled in Visitors" in identify(operator, hand_file(1, 10), group=visitors.pk)
    assert "This is P1" in identify(operator, hand_file(1, 11))

import pytest
from django.urls import reverse

from handweb.enrolment.sessions import abandon, open_session
from tests.frontend.fragments import HTMX, read, send, text_of
from tests.site import ACTOR, hand_file


@pytest.fixture
def enrolment(new_subject):
    return open_session(new_subject("P1", first_name="Amber"), ACTOR)


def scan(client, enrolment, *images, **fields):
    return send(client, "enrolment:scan", enrolment.pk, images=images, **fields)


def post(client, action, enrolment, query=None, **fields):
    url = reverse(f"enrolment:{action}", args=[enrolment.pk], query=query)
    return client.post(url, fields, follow=True, headers={"Referer": "/enrol/"})


def test_a_code_in_any_case_leads_straight_back_to_an_unfinished_session(operator, enrolment):
    scan(operator, enrolment, hand_file(1, 0))
    assert "1 of 4 scans" in read(operator, "enrolment:index")
    assert "Scan 2 of 4" in text_of(operator.get("/enrol/", {"q": " p1 "}, follow=True))


def test_a_name_finds_people_and_an_unknown_code_offers_to_register(operator, enrolment):
    assert "P1Amber" in read(operator, "enrolment:index", q="amb")
    assert "Register a person with the code P2" in read(operator, "enrolment:index", q="P2")


def test_each_scan_gets_its_verdict_and_a_cue(operator, enrolment):
    assert "Lift the hand" in text_of(scan(operator, enrolment, hand_file(1, 0)))
    for image, advice in [
        (hand_file(1, 1, side="left"), "Not kept: hand.jpg. This is a left hand"),
        (hand_file(2, 1), "Not kept: hand.jpg. This doesn't look like the hand"),
        (hand_file(1, 0, light=0.9), "Kept, with a warning. The hand hasn't moved"),
    ]:
        assert advice in text_of(scan(operator, enrolment, image))
    assert "Scan 3 of 4" in read(operator, "enrolment:session", enrolment.pk)


def test_scans_are_called_good_only_if_none_has_a_warning(operator, enrolment):
    unlifted = hand_file(1, 0, light=0.9)
    page = scan(operator, enrolment, *(hand_file(1, n) for n in range(3)), unlifted)
    assert "All 4 scans are taken" in text_of(page)


def test_after_three_unusable_scans_in_a_row_the_page_offers_a_way_out(operator, enrolment):
    pages = [scan(operator, enrolment, hand_file(1, n, spread=0)).text for n in range(3)]
    pages.append(scan(operator, enrolment, hand_file(1, 3)).text)
    assert ["record an exemption" in page for page in pages] == [False, False, True, False]


def test_undo_records_a_listed_reason_and_no_typed_one(operator, enrolment):
    scan(operator, enrolment, hand_file(1, 0))
    take = enrolment.takes.get()
    assert post(operator, "undo", enrolment, take=take.pk, reason="Amber").status_code == 404
    page = post(operator, "undo", enrolment, take=take.pk, reason="The hand moved.")
    assert "Scan 1 of 4" in text_of(page)
    assert enrolment.takes.get().advice == "The hand moved."


def test_finishing_needs_three_scans_and_then_asks_who_is_next(operator, enrolment):
    scan(operator, enrolment, hand_file(1, 0), hand_file(1, 1))
    assert "2 of the 3 good scans" in text_of(post(operator, "finish", enrolment))
    assert "Finish with 3" in text_of(scan(operator, enrolment, hand_file(1, 2)))
    page = text_of(post(operator, "finish", enrolment))
    assert "Right hand, visit 1, 3 scans" in page
    assert "Who is next?" in page


def test_a_later_session_is_a_new_visit_of_the_enrolled_hand(operator, enrol):
    subject = enrol(1)
    assert "Right: a new visit" in read(operator, "enrolment:start", subject.pk)
    start = reverse("enrolment:start", args=[subject.pk])
    assert "less than or equal to 10" in operator.post(start, {"wanted": 11}).text
    operator.post(start, {"wanted": 3, "expected_side": "right"})
    enrolment = subject.enrolments.get(state="open")
    scan(operator, enrolment, *(hand_file(1, n) for n in (3, 4, 5)))
    assert "visit 2, 3 scans" in text_of(post(operator, "finish", enrolment))


def test_a_suspended_subject_is_not_scanned(operator, new_subject):
    start = reverse("enrolment:start", args=[new_subject(status="suspended").pk])
    assert "This subject is suspended" in text_of(operator.get(start, follow=True))


def test_abandoning_deletes_the_scans(operator, enrolment):
    scan(operator, enrolment, hand_file(1, 0))
    post(operator, "abandon", enrolment)
    assert not enrolment.subject.scans.exists()
    assert "Not enrolled" in read(operator, "enrolment:session", enrolment.pk)


def test_a_second_tab_learns_that_the_session_has_ended(operator, enrolment):
    abandon(enrolment, ACTOR)
    assert scan(operator, enrolment, hand_file(1, 0))["HX-Retarget"] == "#capture-error"
    redrawn = operator.get(reverse("enrolment:takes", args=[enrolment.pk]), headers=HTMX)
    assert redrawn["HX-Refresh"] == "true"

import pytest
from django.urls import reverse

from handweb.subjects.consent import current_notice, publish_notice
from handweb.subjects.models import Subject
from tests.frontend.fragments import read, text_of
from tests.site import ACTOR

WALK_IN = {"code": "W1", "first_name": "Amber", "last_name": "Elm", "agreed": "on", "notice": 1}


def register(client, **changes):
    return client.post(reverse("subjects:new"), WALK_IN | changes)


def test_the_notice_is_shown_and_a_walk_in_goes_on_to_enrolment(operator):
    assert current_notice().purpose in read(operator, "subjects:new")
    response = register(operator)
    subject = Subject.objects.get()
    assert response.url == reverse("enrolment:start", args=[subject.pk])
    assert (subject.consent.signed_by, subject.consent.allows_export) == ("Amber Elm", False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"agreed": ""}, "only once they have agreed"),
        ({"code": "taken"}, "Another subject already has this code"),
        ({"code": "a/b"}, "can't hold a slash"),
        ({"birth_year": 3000}, "in the future"),
    ],
)
def test_a_mistake_saves_nothing_and_keeps_what_was_typed(operator, new_subject, changes, message):
    new_subject("TAKEN")
    response = register(operator, **changes)
    assert message in text_of(response)
    assert 'value="Amber"' in response.text
    assert Subject.objects.count() == 1


def test_consent_is_not_recorded_to_a_notice_that_was_never_shown(operator):
    current_notice()
    publish_notice(ACTOR, organisation="A lab", purpose="Other", term_months=1, contact="Desk")
    assert "The notice has just changed" in text_of(register(operator))
    assert not Subject.objects.exists()


def test_consent_can_come_later_and_enrolment_waits_for_it(operator):
    register(operator, later="1")
    subject = Subject.objects.get()
    assert subject.consent is None
    start = reverse("enrolment:start", args=[subject.pk])
    consent_page = operator.post(start, {"wanted": 4}).url
    signed = {"agreed": "on", "notice": 1, "signed_by": "A guardian", "allows_export": "on"}
    assert operator.post(consent_page, signed).url == start
    assert (subject.consent.signed_by, subject.consent.allows_export) == ("A guardian", True)
    assert not subject.enrolments.exists()

import pytest

from handweb.enrolment.sessions import enrol_uploads
from handweb.recognition.costs import Costs
from handweb.recognition.models import Attempt
from handweb.recognition.trends import is_sinking, note_trend, sinking_subjects
from tests.site import ACTOR


def scored(subject, *scores, method="fused"):
    for score in scores:
        decision = "match" if score >= 40 else "no_match"
        attempt = Attempt.objects.create(
            kind="verify",
            subject=subject,
            score=score,
            threshold=40,
            decision=decision,
            method=method,
        )
        subject.refresh_from_db()
        note_trend(attempt)


@pytest.mark.parametrize(
    ("oldest_first", "sinking"),
    [
        ([120] * 5 + [60] * 5, True),
        (list(range(130, 40, -4)), True),
        ([120] * 4 + [60] * 5, False),  # Too short a history.
        ([120] * 8 + [45, 45], False),  # A bad day.
        ([300] * 5 + [140] * 5, False),  # Still far from being turned away.
        ([44] * 5 + [42] * 5, False),  # Always low.
    ],
)
def test_a_lasting_fall_towards_the_threshold_is_sinking(oldest_first, sinking):
    assert is_sinking(oldest_first[::-1], threshold=40) == sinking


def test_impostors_and_a_change_of_method_are_no_trend(new_subject):
    subject = new_subject()
    scored(subject, *[120] * 6, *[3] * 5)
    scored(subject, *[55] * 5, method="geometry")
    assert not sinking_subjects().exists()


def test_sinking_ends_with_recovery_or_with_a_new_visit(enrol, upload):
    subject = enrol(1)
    scored(subject, *[120] * 9, *[50] * 3)
    assert list(sinking_subjects()) == [subject]
    scored(subject, *[120] * 3)
    assert not sinking_subjects().exists()

    scored(subject, *[50] * 5)
    assert sinking_subjects().exists()
    enrol_uploads(subject, [upload(1, n) for n in (10, 11, 12)], ACTOR)
    assert not sinking_subjects().exists()
    scored(subject, 120)
    assert not sinking_subjects().exists()


def test_a_cost_counts_the_attempts_that_the_threshold_would_govern(new_subject):
    usual, special = new_subject(), new_subject(threshold=30)
    scored(usual, 35, 45, 50, 90)
    scored(usual, 41, method="geometry")
    scored(special, 41)

    cost = Costs().of(50)
    assert (cost.matches_lost, cost.matches, cost.rejections_admitted) == (1, 3, 0)
    assert cost.false_match_rate == pytest.approx(1e-5)
    assert Costs().of(35).rejections_admitted == 1
    assert (Costs(special).of(50).matches_lost, Costs(special).of(50).matches) == (1, 1)
    assert [Costs().of(threshold).extrapolated for threshold in (20, 100)] == [False, True]

import io
from random import Random
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from biometrics.synthetic import SyntheticHand
from handweb.demo.administration import _let_scores_sink
from handweb.demo.cast import Cast, _is_ordinary, demo_user
from handweb.demo.management.commands import filldemo
from handweb.recognition.lockouts import active_lockouts
from handweb.recognition.trends import sinking_subjects
from handweb.subjects.models import Subject


def test_an_interrupted_fill_starts_afresh_and_a_finished_one_is_kept(site, settings, monkeypatch):
    def fill(*steps):
        monkeypatch.setattr(filldemo, "PARTS", [SimpleNamespace(fill=step) for step in steps])
        call_command("filldemo", stdout=io.StringIO())
        return Subject.objects.count()

    def register(cast):
        cast.register()

    def interrupt(cast):
        raise KeyboardInterrupt

    settings.DEMO = True
    with pytest.raises(KeyboardInterrupt):
        fill(register, interrupt)
    assert fill(register, register) == 2
    assert fill(register) == 2


def test_the_demo_passes_over_a_hand_whose_fingers_touch():
    usual = next(hand for hand in map(SyntheticHand, range(20)) if _is_ordinary(hand))
    stiff = SimpleNamespace(scan=lambda *args, **_: usual.scan(*args, spread=0))
    assert not _is_ordinary(stiff)


@pytest.mark.parametrize("seed", range(2))
def test_any_hands_scores_can_be_made_to_sink_without_a_lockout(site, seed):
    cast = Cast(*[demo_user("operator")] * 3, dice=Random(seed + 1))
    cast.enrol(subject := cast.register())
    _let_scores_sink(subject, cast)
    assert list(sinking_subjects()) == [subject]
    assert not active_lockouts()


def test_every_demo_has_the_same_hands(site):
    def first_sample():
        cast = Cast(*[demo_user("operator")] * 3)
        sample = cast.sample(cast.register(consent=False))
        Subject.objects.all().delete()
        return sample.data

    assert first_sample() == first_sample()

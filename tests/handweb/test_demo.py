import io
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from biometrics.synthetic import SyntheticHand
from handweb.demo.cast import _is_ordinary
from handweb.demo.management.commands import filldemo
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

import numpy as np
import pytest

from biometrics.evaluation.intervals import Bootstrap
from biometrics.evaluation.metrics import PAPER_COSTS
from biometrics.evaluation.wording import headline, in_a_sentence, interval, percent

PERSON = np.repeat(np.arange(100), 10)


def test_errors_of_a_few_people_give_a_wider_interval_than_as_many_spread_out():
    spread = Bootstrap(100, 0).rate(np.arange(1000) % 10 == 0, PERSON)
    clustered = Bootstrap(100, 0).rate(PERSON < 10, PERSON)
    assert spread["counts"] == clustered["counts"] == [{"count": 100, "of": 1000}]
    assert spread["high"] - spread["low"] < 0.03
    # The binomial interval of 10 people in 100.
    assert (clustered["low"], clustered["high"]) == pytest.approx((0.05, 0.16), abs=0.011)


def test_intervals_hold_the_true_rate_about_95_times_in_100():
    random, bootstrap = np.random.default_rng(0), Bootstrap(100, 0)
    tests = (random.random(1000) < random.beta(0.5, 4.5, 100)[PERSON] for _ in range(300))
    rates = [bootstrap.rate(errors, PERSON) for errors in tests]
    assert 0.9 < np.mean([rate["low"] <= 0.1 <= rate["high"] for rate in rates]) < 0.99


def test_no_errors_give_the_rule_of_three_over_people_and_are_never_called_zero():
    rate = Bootstrap(100, 0).rate(np.zeros(1000, bool), PERSON)
    assert headline(rate) == "< 3.0%"
    assert in_a_sentence(rate, "tries") == "none of 1,000 tries (likely under 3.0%)"
    assert headline(Bootstrap(100, 0).rate(np.ones(1000, bool), PERSON)) == "> 97.0%"


def test_one_error_has_an_interval_that_names_no_zero():
    assert interval(Bootstrap(100, 0).rate(np.arange(1000) == 0, PERSON)) == "under 3.1%"


@pytest.mark.parametrize(
    ("fraction", "text"),
    [(0.019, "1.9%"), (0.0000123, "0.0012%"), (0.54, "54%"), (0.99996, "99.9960%")],
)
def test_a_rate_is_never_rounded_to_nothing_or_everything(fraction, text):
    assert percent(fraction) == text


def test_the_interval_of_the_eer_holds_the_true_one_even_when_impostors_are_thinned():
    random = np.random.default_rng(1)
    prober, claimed = random.integers(100, size=(2, 60_000))
    genuine, impostor = random.normal(2, 1, 1000), random.normal(0, 1, 60_000)
    eer, threshold, _ = Bootstrap(100, 0).balance(
        (genuine, PERSON), (impostor, prober, claimed), PAPER_COSTS
    )
    assert 0.13 < eer["low"] < 0.1587 < eer["high"] < 0.19
    assert threshold == pytest.approx(1, abs=0.06)

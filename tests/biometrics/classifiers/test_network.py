import numpy as np
import pytest

from biometrics.classifiers import CodedNetwork, perceptron
from biometrics.classifiers.descent import Descent
from biometrics.classifiers.perceptron import Layout, Objective

RANDOM = np.random.default_rng(0)
LABELS = np.repeat(np.arange(6), 4)
ROWS = RANDOM.normal(size=(6, 10))[LABELS] + RANDOM.normal(0, 0.1, (24, 10))


def plain_loss(layout, weights, rows, targets):
    errors = layout.respond(weights, rows) - targets
    return 0.9 * np.mean(errors**2) + 0.1 * np.mean(weights**2)


@pytest.mark.parametrize("cache_bytes", [1, 2500, 10**6])
def test_the_gradient_agrees_with_central_differences(monkeypatch, cache_bytes):
    monkeypatch.setattr(perceptron, "CACHE_BYTES", cache_bytes)  # Groups of one, two and all.
    random, layout = np.random.default_rng(0), Layout(inputs=4, hidden=5, outputs=3)
    rows, targets = random.normal(size=(9, 4)), random.choice([-1.0, 1.0], (9, 3))
    starts = random.normal(0, 0.7, (3, layout.size))
    gradients = np.empty_like(starts)
    losses = Objective(layout, rows, targets, gamma=0.9)(starts, gradients)

    for weights, loss, gradient in zip(starts, losses, gradients, strict=True):
        differences = [
            plain_loss(layout, weights + step, rows, targets)
            - plain_loss(layout, weights - step, rows, targets)
            for step in 1e-6 * np.eye(layout.size)
        ]
        assert loss == pytest.approx(plain_loss(layout, weights, rows, targets))
        assert gradient == pytest.approx(np.array(differences) / 2e-6, abs=1e-8)


def test_each_start_keeps_or_drops_its_step_and_adapts_its_own_rate():
    losses = iter([[1, 1, 1, 1], [0.9, 1.03, 1.05, np.nan]])

    def objective(weights, gradient):
        gradient[:] = 1 + weights
        return np.array(next(losses), float)

    descent = Descent(objective, np.zeros((4, 1)))
    descent.step()
    assert descent.rate == pytest.approx([0.0105, 0.01, 0.007, 0.007])
    assert descent.loss == pytest.approx([0.9, 1.03, 1, 1])
    assert descent.weights[:, 0] == pytest.approx([-0.01, -0.01, 0, 0])
    assert descent.velocity[:, 0] == pytest.approx([-0.01, -0.01, 0, 0])
    assert descent.gradient[:, 0] == pytest.approx([0.99, 0.99, 1, 1])


def test_the_weights_with_the_lowest_loss_are_kept_through_tolerated_rises():
    losses = iter([1, 0.9, 0.93, 0.96])

    def objective(weights, gradient):
        gradient[:] = 1
        return np.array([next(losses)], float)

    descent = Descent(objective, np.zeros((1, 1)))
    for _ in range(3):
        descent.step()
    assert (descent.loss[0], descent.best_loss[0]) == (0.96, 0.9)
    assert descent.weights[0, 0] < descent.best_weights[0, 0] == pytest.approx(-0.01)


def test_a_step_carries_nine_tenths_of_the_last_one():
    def slope(weights, gradient):
        gradient[:] = 1
        return 10 + weights[:, 0]

    descent = Descent(slope, np.zeros((1, 1)))
    descent.step()
    descent.step()
    assert descent.velocity[0, 0] == pytest.approx(0.9 * -0.01 - 0.0105)


def test_the_start_with_the_lowest_loss_predicts():
    network = CodedNetwork(starts=4, epochs=200, random_state=0).fit(ROWS, LABELS)
    assert network.loss_curves_.shape == (4, 200)
    assert network.best_start_ == network.loss_curves_.min(axis=1).argmin()
    by_start = list(network.similarity_by_start(ROWS, 200, "mse"))
    assert np.array_equal(by_start[network.best_start_], network.similarity(ROWS))
    assert not np.array_equal(by_start[0], by_start[1])


def test_a_snapshot_is_the_network_that_a_shorter_training_gives():
    short = CodedNetwork(starts=2, epochs=60, random_state=5).fit(ROWS, LABELS)
    long = CodedNetwork(starts=2, epochs=120, snapshots=[60], random_state=5).fit(ROWS, LABELS)
    assert np.allclose(
        list(short.similarity_by_start(ROWS, 60, "mad")),
        list(long.similarity_by_start(ROWS, 60, "mad")),
    )


def test_inputs_are_scaled_by_the_training_rows_alone():
    network = CodedNetwork(starts=1, epochs=20, random_state=0).fit(ROWS, LABELS)
    scaled = (ROWS - network.centre_) / network.reach_
    assert scaled.mean(axis=0) == pytest.approx(0)
    assert np.abs(scaled).max(axis=0) == pytest.approx(1)
    beside_an_outlier = network.similarity([ROWS[0], ROWS[1] * 100])
    assert beside_an_outlier[0] == pytest.approx(network.similarity(ROWS[:1])[0])


def test_progress_can_cancel_the_training():
    shares = []

    def cancel_halfway(share):
        shares.append(share)
        if share >= 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        CodedNetwork(starts=1, epochs=200).fit(ROWS, LABELS, cancel_halfway)
    assert shares == [0.25, 0.5]


@pytest.mark.parametrize(
    "wrong", [{"code": "gray"}, {"decoding": "l3"}, {"starts": 0}, {"gamma": 1}, {"snapshots": [0]}]
)
def test_wrong_settings_are_refused_before_training(wrong):
    with pytest.raises(ValueError, match="must"):
        CodedNetwork(**wrong).fit(ROWS, LABELS, lambda share: pytest.fail("It trained."))

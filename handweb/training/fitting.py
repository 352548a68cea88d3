"""The work of a retraining. It is slow, so it touches no database."""

from collections.abc import Callable, Sequence
from typing import NotRequired, TypedDict

import numpy as np

from biometrics.classifiers import (
    PAPER_METHODS,
    Classifier,
    CodedNetwork,
    Progress,
    all_sized,
    dump,
)
from biometrics.matching import Parameters, recalibrate
from handweb.training.models import ModelVersion, TrainedClassifier
from handweb.training.selection import Measured

CURVE_POINTS = 80
# Only pairs of different people calibrate, so more scans of each would add little but time.
CALIBRATION_SCANS = 3


class Result(TypedDict):
    method: str
    title: str
    identified: int
    tested: int
    """Each hand's latest scan, shown to a second classifier that was trained without them."""
    loss: NotRequired[list[tuple[int, float]]]
    """Epochs, and the best start's lowest loss by then."""


def train_classifier(
    name: str, hands: Sequence[Measured], version: ModelVersion, progress: Progress
) -> tuple[TrainedClassifier, Result]:
    method = PAPER_METHODS[name]
    templates = [template for hand in hands for template in hand.templates]
    sized, counts = all_sized(templates), np.array([len(hand.templates) for hand in hands])
    rows = method.features(templates, sized)
    labels = np.repeat([hand.member.label for hand in hands], counts)
    sides = np.repeat([hand.member.side for hand in hands], counts)
    settings = {"starts": version.starts, "epochs": version.epochs} if method.is_network else {}

    def fitted(chosen: np.ndarray, begun: float) -> Classifier:
        return method.build(version.seed, **settings).fit(
            rows[chosen], labels[chosen], lambda share: progress(begun + share / 2)
        )

    everything, tested = np.arange(len(rows)), (counts.cumsum() - 1)[counts > 1]
    result = Result(method=name, title=method.title, identified=0, tested=len(tested))
    if len(tested):
        trial = fitted(np.setdiff1d(everything, tested), 0)
        rivals = np.char.startswith(trial.classes_, sides[tested, None])
        best = np.where(rivals, trial.similarity(rows[tested]), -np.inf).argmax(axis=1)
        result["identified"] = int((trial.classes_[best] == labels[tested]).sum())

    classifier = fitted(everything, 0.5)
    if isinstance(classifier, CodedNetwork):
        curve = np.minimum.accumulate(classifier.loss_curves_[classifier.best_start_])
        epochs = np.unique(np.geomspace(1, len(curve), CURVE_POINTS).round().astype(int))
        result["loss"] = [(int(epoch), round(float(curve[epoch - 1]), 6)) for epoch in epochs]
    trained = TrainedClassifier(version=version, method=name, sized=sized)
    trained.sealed_model = trained.seal(dump(classifier))
    return trained, result


def refit_calibration(hands: Sequence[Measured], progress: Callable[[float], None]) -> Parameters:
    """Always from the shipped fit, so that a version depends on its own data alone."""
    scans = [
        (template, hand.member.subject_id)
        for hand in hands
        if hand.member.calibrated
        for template in hand.templates[-CALIBRATION_SCANS:]
    ]
    return recalibrate(
        Parameters.shipped(),
        [template for template, _ in scans],
        [person for _, person in scans],
        lambda done, total: progress(done / total),
    )

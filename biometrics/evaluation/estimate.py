"""Roughly how long an evaluation takes: for telling users, and for sharing out the progress bar."""

from collections import defaultdict
from collections.abc import Sequence

from biometrics.evaluation.acquisition import check_size
from biometrics.evaluation.datasets import Label
from biometrics.evaluation.protocols import STRANGER_FOLDS
from biometrics.evaluation.settings import Settings, paper_methods, presets, select

# Processor seconds, as measured on one core of a server.
PER_IMAGE = 0.03
PER_PAIR = {"fused": 40e-6, "geometry": 4e-6}
PER_SCORE = 2e-6
PER_METHOD = 0.3
PER_NETWORK = 0.3
PER_MACHINE, PER_MACHINE_ROW = 7e-4, 7e-7
PER_OUTPUT = 6e-6
"""For one output of a network, one training row and one start, through all its epochs."""
HIDDEN_LAYER_AS_OUTPUTS = 20
USUAL_OUTPUTS = 30


def method_seconds(name: str, settings: Settings, images: int, people: int) -> float:
    seconds = PER_METHOD + PER_SCORE * images * people * 2
    if name not in paper_methods():
        return seconds + PER_PAIR.get(name, PER_PAIR["fused"]) * images**2 / 2
    several = settings.protocol in ("leave-one-out", "all-pairs")
    fits = 2 * (STRANGER_FOLDS + (images / people if several else 1))
    if paper_methods()[name].is_network:
        outputs = people if name == "mlp-one-per-class" else USUAL_OUTPUTS
        work = settings.starts * images * (outputs + HIDDEN_LAYER_AS_OUTPUTS)
        seconds += fits * (PER_NETWORK + PER_OUTPUT * work)
    elif name == "svm":
        seconds += fits * people * (PER_MACHINE + PER_MACHINE_ROW * images)
    return seconds


def study_seconds(settings: Settings, people: int) -> float:
    return presets()[settings.preset].estimate_seconds(people) if settings.preset else 0.0


def estimate(settings: Settings, labels: Sequence[Label]) -> tuple[float, float]:
    """The seconds that it all takes, and the share of them that goes to measuring images.

    Raises NotEvaluable if the labels alone show that a preset has too few subjects.
    """
    check_size(len(labels))
    by_subject = defaultdict(list)
    for label in filter(lambda label: label.subject, labels):
        by_subject[label.subject].append(label)
    size = len(labels), len(by_subject)
    measuring = PER_IMAGE * len(labels)
    total = measuring + sum(method_seconds(name, settings, *size) for name in settings.methods)
    if settings.preset:
        complete, _ = select(settings, by_subject)
        total += study_seconds(settings, len(complete))
    return total, measuring / total

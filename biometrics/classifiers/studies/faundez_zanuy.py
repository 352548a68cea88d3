"""The study of Faundez-Zanuy, Elizondo, Ferrer and Travieso (2007)."""

import hashlib
import json
import math
import time
from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from biometrics.classifiers.base import Progress as TrainingProgress
from biometrics.classifiers.codes import DECODINGS
from biometrics.classifiers.features import ten_measurements
from biometrics.classifiers.methods import PAPER_METHODS
from biometrics.classifiers.network import CodedNetwork
from biometrics.classifiers.studies import published
from biometrics.classifiers.studies.preset import Checkpoints, Hands, Preset, Split, percent
from biometrics.evaluation.corpus import Progress
from biometrics.evaluation.metrics import minimum_dcf, ranks
from biometrics.evaluation.schema import StudyTable
from biometrics.extraction import Hand, extract
from biometrics.reading.formats import decode
from biometrics.reading.limits import check_bytes
from biometrics.scan import Scan

DPI = 150 * 0.8
LONGER_SIDE = 1403  # Of the paper's images: an A4 bed at that resolution.
TRAINING_SCANS = (5, 3)
NETWORKS = tuple(name for name, method in PAPER_METHODS.items() if method.is_network)
TRIAL_EPOCHS = 10

HEADER = [
    "Decoding",
    "Epochs",
    "Figures",
    *(f"Identified, {figure}" for figure in ("mean %", "σ", "best")),
    *(f"Min DCF, {figure}" for figure in ("mean %", "σ", "best")),
]
CAVEATS = {
    "mlp-one-per-class": "The paper names no decoding here; we set its figures beside MSE.",
    "mlp-bch-15-7": "With five training scans, the paper prints nearly the same figures for both "
    "BCH codes.",
}


@dataclass(frozen=True)
class FaundezZanuy(Preset):
    title = "Faundez-Zanuy et al. (2007): networks on ten measurements"
    description = (
        "Ten scans a subject, the first five or three for training. Five output codes, each from "
        "50 random starts, after 2,500 and 10,000 epochs, and an SVM."
    )
    scans = 10
    train = TRAINING_SCANS[0]
    methods = (*NETWORKS, "svm")
    binarisation = "fixed"

    starts: int = 50
    epochs: tuple[int, ...] = (2500, 10_000)

    def measure(self, data: bytes, dpi: float | None) -> Hand:
        """In grey, at no more than the paper's resolution, with its fixed threshold."""
        check_bytes(len(data))
        pixels = decode(data, exact=True).upright(1)
        grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 else pixels
        scale = min(1, DPI / dpi if dpi else LONGER_SIDE / max(grey.shape))
        size = [math.ceil(side * scale) for side in grey.shape[::-1]]
        scaled = np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8)
        return extract(Scan(scaled, dpi=dpi and dpi * scale), self.binarisation)

    def estimate_seconds(self, people: int) -> float:
        """From a few epochs of one network, on rows that stand in for so many people's."""
        sample = min(people, 50)
        features = np.random.default_rng(0).normal(size=(sample, self.scans, 10))
        split, stamps = Split.of(features, self.train), []
        for epochs in (1, 1, 1 + TRIAL_EPOCHS):  # The first warms up, the second is the overhead.
            trial = CodedNetwork(starts=self.starts, epochs=epochs, random_state=0)
            trial.fit(split.training, split.training_labels)
            stamps.append(time.thread_time())
        overhead, with_epochs = np.diff(stamps)
        epoch = max(with_epochs - overhead, with_epochs / 2) / TRIAL_EPOCHS
        whole = sum(_effort(name, people, train) for name, train in _trainings())
        return float(epoch * max(self.epochs) * whole / _effort(NETWORKS[0], sample, self.train))

    def _tables(
        self, hands: Hands, sized: bool, seed: int, progress: Progress, checkpoints: Checkpoints
    ) -> list[StudyTable]:
        features = np.array([ten_measurements(hand, sized) for hand in hands])
        splits = {train: Split.of(features, train) for train in TRAINING_SCANS}
        digest = hashlib.sha256(features.tobytes() + f"{self} {seed}".encode()).hexdigest()[:16]
        keys = {(name, train): f"{digest}-{name}-{train}" for name, train in _trainings()}
        efforts = {(name, train): _effort(name, len(hands), train) for name, train in keys}
        waiting = [training for training, key in keys.items() if key not in checkpoints]
        clock = _Clock(progress, sum(efforts.values()), sum(efforts[each] for each in waiting))
        for name, train in waiting:
            note = f"{PAPER_METHODS[name].title}, {train} training scans"
            rows = self._train(name, splits[train], seed, clock.stage(efforts[name, train], note))
            checkpoints[keys[name, train]] = json.dumps(rows).encode()

        tables = [
            _network_table(name, train, splits[train], json.loads(checkpoints[key]))
            for (name, train), key in keys.items()
        ]
        return [*tables, _svm_table(splits)]

    def _train(self, name: str, split: Split, seed: int, progress: TrainingProgress) -> list[list]:
        """For each decoding and number of epochs: those two, and six figures over the starts."""
        settings = {"starts": self.starts, "epochs": max(self.epochs), "snapshots": self.epochs}
        network = PAPER_METHODS[name].build(seed, **settings)
        assert isinstance(network, CodedNetwork)
        network.fit(split.training, split.training_labels, progress)
        rows = []
        for decoding, epochs in product(DECODINGS, self.epochs):
            by_start = network.similarity_by_start(split.tests, epochs, decoding)
            identified, cost = np.array([_figures(split, table) for table in by_start]).T
            figures = [identified.mean(), identified.std(ddof=1), identified.max()]
            figures += [cost.mean(), cost.std(ddof=1), cost.min()]
            rows.append([decoding, epochs, *map(percent, figures)])
        return rows


class _Clock:
    """Reports progress over several trainings, with the time left at the pace seen so far."""

    def __init__(self, progress: Progress, whole: float, waiting: float) -> None:
        self.progress, self.whole, self.waiting = progress, whole, waiting
        self.begun, self.started = 0.0, time.monotonic()

    def stage(self, effort: float, note: str) -> TrainingProgress:
        before, self.begun = self.begun, self.begun + effort

        def report(share: float) -> None:
            done = before + share * effort
            left = max(self.waiting - done, 0)
            minutes = max(math.ceil((time.monotonic() - self.started) * left / done / 60), 1)
            self.progress(1 - left / self.whole, f"{note}; about {minutes} min left")

        return report


def _trainings() -> list[tuple[str, int]]:
    return list(product(NETWORKS, TRAINING_SCANS))


def _effort(name: str, people: int, train: int) -> float:
    """Proportional to an epoch's time. The hidden layer costs what 14 outputs do."""
    outputs = {
        "mlp-one-per-class": people,
        "mlp-binary": people.bit_length(),
        "mlp-bch-15-7": 15 if people <= 128 else 31,
        "mlp-bch-31-6": 31,
        "mlp-random": 50,
    }
    return people * train * (14 + outputs[name])


def _figures(split: Split, similarity: np.ndarray) -> tuple[float, float]:
    """The share of test scans that are identified, and the minimum DCF."""
    identified = ranks(similarity, split.test_labels) == 1
    return float(identified.mean()), minimum_dcf(*split.genuine_and_impostor(similarity))


def _network_table(name: str, train: int, split: Split, ours: list[list]) -> StudyTable:
    rows = []
    for decoding, epochs, *figures in ours:
        setting = ["Hamming" if decoding == "hamming" else decoding.upper(), epochs]
        rows.append([*setting, "Ours", *figures])
        if theirs := published.network_figures(name, train, decoding, epochs):
            rows.append([*setting, "Published", *theirs])
    tests, others = len(split.tests), int(split.test_labels.max())
    counts = f"Each start faces {tests:,} genuine and {tests * others:,} impostor claims."
    return StudyTable(
        title=f"{PAPER_METHODS[name].title}: train {train}, test {FaundezZanuy.scans - train}",
        header=HEADER,
        rows=rows,
        note=f"{counts} {CAVEATS.get(name, '')}".strip(),
    )


def _svm_table(splits: dict[int, Split]) -> StudyTable:
    rows: list[list] = []
    for train, split in splits.items():
        svm = PAPER_METHODS["svm"].build().fit(split.training, split.training_labels)
        rows.append(["Ours", train, *map(percent, _figures(split, svm.similarity(split.tests)))])
    return StudyTable(
        title=PAPER_METHODS["svm"].title,
        header=["Figures", "Training scans", "Identified %", "Min DCF %"],
        rows=[*rows, ["Published", None, None, published.SVM_MINIMUM_DCF]],
        note="The paper gives its best DCF alone, without the machine's settings.",
    )

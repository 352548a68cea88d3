"""Karlovčec's study: point votes against five distances."""

from dataclasses import replace

import cv2
import numpy as np

from biometrics.classifiers.features import BED_MM, USUAL_RADIUS_MM, point_coordinates
from biometrics.classifiers.methods import PAPER_METHODS
from biometrics.classifiers.point_votes import RULES
from biometrics.classifiers.studies import published
from biometrics.classifiers.studies.preset import Checkpoints, Hands, Preset, Split, percent
from biometrics.evaluation.corpus import Progress
from biometrics.evaluation.metrics import equal_error_rate, ranks
from biometrics.evaluation.schema import StudyTable
from biometrics.extraction import Hand, extract
from biometrics.reading import read_scan

MEDIAN_WINDOW = 3  # The paper names neither its filter's size nor its threshold.


class Karlovcec(Preset):
    title = "Karlovčec: nearest neighbours of 48 points"
    description = (
        "Five scans a subject, four enrolled and one tested. The point-vote k-NN with its three "
        "rules, and five distances."
    )
    scans = 5
    train = 4
    methods = tuple(published.EQUAL_ERROR_RATES)
    binarisation = "otsu"

    def measure(self, data: bytes, dpi: float | None) -> Hand:
        """A median filter gives the same silhouette before a threshold as after it."""
        scan = read_scan(data, dpi, exact=True)
        filtered = np.asarray(cv2.medianBlur(scan.pixels, MEDIAN_WINDOW), np.uint8)
        return extract(replace(scan, pixels=filtered), self.binarisation)

    def _tables(
        self, hands: Hands, sized: bool, seed: int, progress: Progress, checkpoints: Checkpoints
    ) -> list[StudyTable]:
        features = np.array([point_coordinates(hand, sized) for hand in hands])
        if sized and not hands[0][0].absolute:
            # Pixels would reach past the bed and turn negative, which D1 can't take.
            centred = features - BED_MM / 2
            radius = np.sqrt(2 * np.square(centred[:, : self.train]).mean())
            features = centred * USUAL_RADIUS_MM / radius + BED_MM / 2
        split = Split.of(features, self.train)

        variants = [("knn", {"rule": rule}) for rule in RULES]
        variants += [(name, {}) for name in self.methods if name != "knn"]
        rows = []
        for done, (name, settings) in enumerate(variants):
            method, rule = PAPER_METHODS[name], settings.get("rule")
            progress(done / len(variants), method.title)
            classifier = method.build(seed, **settings).fit(split.training, split.training_labels)
            similarity = classifier.similarity(split.tests)
            rows.append(
                [
                    f"{method.title}, {rule} rule" if rule else method.title,
                    percent(equal_error_rate(*split.genuine_and_impostor(similarity))),
                    published.EQUAL_ERROR_RATES[name] if rule in (None, "global") else None,
                    f"{(ranks(similarity, split.test_labels) == 1).sum()} of {len(hands)}",
                ]
            )
        people = len(hands)
        table = StudyTable(
            title="Four scans enrolled, one tested",
            header=["Method", "Our EER %", "Published CER %", "Identified"],
            rows=rows,
            note=f"{people:,} genuine and {people * (people - 1):,} impostor claims. The paper's "
            "CER is the equal error rate, on 10 people. It tested the global rule alone.",
        )
        return [table]

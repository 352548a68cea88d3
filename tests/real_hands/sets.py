"""The labelled sets of real hands, as templates."""

from contextlib import suppress
from dataclasses import replace
from functools import cache

from biometrics.evaluation.datasets import read_labels
from biometrics.extraction import extract
from biometrics.matching import Template
from biometrics.matching.samples import Sample
from biometrics.problems import Unusable
from biometrics.reading import read_scan
from tests.needs import HANDS

SETS = {"flatbed": 60, "camera": None, "white": None}
"""Each with its true resolution, if that is known."""


@cache
def samples_of(name, change=None):
    """The usable, labelled images of a set. `change` is applied to each one's pixels first."""
    samples = []
    for label in read_labels(HANDS / name).labels:
        if label.subject:
            scan = read_scan(HANDS / name / label.file, SETS[name])
            with suppress(Unusable):
                hand = extract(replace(scan, pixels=change(scan.pixels)) if change else scan)
                samples.append(Sample(Template.of(hand), label.subject, label.visit, name))
    return samples

"""Synthetic hands for the matchers' tests, each drawn once."""

from functools import cache

import cv2
import numpy as np

from biometrics.extraction import extract
from biometrics.matching import Template
from biometrics.matching.samples import Sample
from biometrics.scan import Scan
from biometrics.synthetic import SyntheticHand

DPI = 70


@cache
def drawn(identity, placement=0, side="right"):
    return SyntheticHand(identity, side).scan(placement, DPI)


def template_of(pixels, dpi=DPI):
    return Template.of(extract(Scan(pixels, dpi=dpi)))


@cache
def hand(identity, placement=0, side="right", dpi=DPI):
    return template_of(drawn(identity, placement, side).pixels, dpi)


def samples(people, source="synthetic"):
    return [
        Sample(hand(person, visit), str(person), str(visit), source)
        for person in people
        for visit in range(2)
    ]


def cut_out(pixels, grain=0, edge=0):
    """The same outline in paper, with so much grain and so soft an edge."""
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    paper = np.full(grey.shape, 20, np.uint8)
    cv2.fillPoly(paper, [extract(Scan(pixels)).contour.round().astype(np.int32)], (210,))
    if edge:
        paper = cv2.GaussianBlur(paper, (0, 0), edge)
    noise = np.random.default_rng(0).normal(0, grain, grey.shape)
    return np.clip(paper + noise, 0, 255).astype(np.uint8)

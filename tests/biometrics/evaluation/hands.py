"""Small synthetic data sets, made once."""

import csv
import io
from functools import cache

from biometrics.evaluation.corpus import Corpus, Sample
from biometrics.evaluation.datasets import Label
from biometrics.evaluation.report import evaluate
from biometrics.evaluation.settings import Settings
from biometrics.extraction import extract
from biometrics.matching import Parameters, Template
from biometrics.reading import read_scan
from biometrics.synthetic import SyntheticHand

DPI = 75


@cache
def jpeg(person, placement):
    return SyntheticHand(person).scan(placement, DPI).jpeg()


@cache
def template(person, placement):
    return Template.of(extract(read_scan(jpeg(person, placement), DPI, exact=True)))


def sample(person, placement, subject=None, **known):
    label = Label(f"{person}_{placement}.jpg", subject or f"P{person}", synthetic=True, **known)
    return Sample(label, template(person, placement))


def refused(subject):
    return Sample(Label(f"{subject}_blank.jpg", subject), None, "blank")


def samples(people=6, scans=4):
    """Two scans a visit."""
    return [sample(p, n, visit=str(n // 2)) for p in range(people) for n in range(scans)]


def corpus(of):
    return Corpus("Bench", "Generated", "Made by a test.", of)


def run(of, methods=("fused",), **settings):
    """The report, and the rows of scores.csv."""
    file = io.BytesIO()
    whole = of if isinstance(of, Corpus) else corpus(of)
    report = evaluate(whole, Settings(methods, **settings), Parameters.shipped(), file.write)
    return report, list(csv.DictReader(io.StringIO(file.getvalue().decode(), newline="")))


def write_folder(folder, people=4, scans=3):
    folder.mkdir()
    for person in range(people):
        for n in range(scans):
            (folder / f"mano{person + 1}_{n + 1}.jpg").write_bytes(jpeg(person, n))
    return folder

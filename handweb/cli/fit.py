"""`handweb fit`: learn the matchers' parameters from labelled folders."""

from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path

from biometrics.evaluation.datasets import read_labels
from biometrics.extraction import extract
from biometrics.matching import Template
from biometrics.matching.fitting import Sample, fit
from biometrics.problems import Unusable
from biometrics.reading import read_scan


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(prog="handweb fit")
    parser.add_argument("folders", nargs="+", metavar="FOLDER[@DPI]")
    parser.add_argument("--out", type=Path, required=True)
    given = parser.parse_args(arguments)
    samples = []
    for text in given.folders:
        folder, _, dpi = text.partition("@")
        for label in read_labels(Path(folder)).labels:
            with suppress(Unusable):
                hand = extract(read_scan(Path(folder, label.file), float(dpi) if dpi else None))
                if label.subject:
                    samples.append(Sample(Template.of(hand), label.subject, label.visit, folder))
    given.out.write_bytes(fit(samples).to_bytes())
    return 0

"""`handweb compare`: score every pair of hands."""

import csv
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from biometrics.matching import DEFAULT_THRESHOLD, MATCHERS, Fused, Parameters, Template
from biometrics.problems import Unusable
from biometrics.tables import FORMULA_STARTS
from handweb.cli import options


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="handweb compare",
        description=f"Score every pair of hands. {DEFAULT_THRESHOLD:g} or more is a match.",
        epilog="Exits with 1 if an image was refused.",
    )
    options.add_paths(parser)
    options.add_dpi(parser)
    options.add_parameters(parser)
    parser.add_argument(
        "--method",
        choices=MATCHERS,
        default=Fused.name,
        help="geometry uses the outline alone (default: %(default)s)",
    )
    parser.add_argument("--csv", action="store_true", help="print a,b,score,match,problem")
    given = parser.parse_args(arguments)
    paths = options.images_in(parser, given.paths)
    try:
        parameters = Parameters.load(given.parameters) if given.parameters else Parameters.shipped()
    except (OSError, ValueError) as error:
        parser.error(f"{given.parameters}: {error}")

    names, templates = [], []
    refusals: dict[Path, Unusable] = {}
    for path in paths:
        try:
            templates.append(Template.read(path, given.dpi))
            names.append(name(path))
        except Unusable as refusal:
            refusals[path] = refusal.with_traceback(None)
    scores = MATCHERS[given.method](parameters).pair_scores(templates)
    (print_csv if given.csv else describe)(pairs(names, scores), refusals)
    if len(templates) < 2 and not given.csv:
        print("Comparing takes two usable images.")
    return int(bool(refusals))


def name(path: Path) -> str:
    """The same path, in a form that no spreadsheet takes for a formula."""
    return f"./{path}" if str(path).startswith(FORMULA_STARTS) else str(path)


def pairs(names: list[str], scores: NDArray) -> Iterator[tuple[str, str, float]]:
    for at, a in enumerate(names):
        # Rounded down, so that no pair shows the threshold without having reached it.
        shown = np.floor(scores[at, at + 1 :].astype(float) * 100) / 100
        for b, score in zip(names[at + 1 :], shown.tolist(), strict=True):
            yield a, b, score


def print_csv(scored: Iterator[tuple[str, str, float]], refusals: dict[Path, Unusable]) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["a", "b", "score", "match", "problem"])
    writer.writerows([name(path), "", "", "", why.problem] for path, why in refusals.items())
    writer.writerows(
        (a, b, f"{score:.2f}", "true" if score >= DEFAULT_THRESHOLD else "false", "")
        for a, b, score in scored
    )


def describe(scored: Iterator[tuple[str, str, float]], refusals: dict[Path, Unusable]) -> None:
    for a, b, score in scored:
        print(f"{'match' if score >= DEFAULT_THRESHOLD else 'no match':8} {score:7.2f}  {a}  {b}")
    for path, refusal in refusals.items():
        print(f"{path}: refused ({refusal.problem}). {refusal.advice}")

"""`handweb inspect`: show what is measured in each image, or why it is refused."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from biometrics.extraction import BINARISATIONS, extract
from biometrics.problems import Unusable
from biometrics.reading import read_scan
from handweb.cli import options

# A refused image has these too, as null, so that every line can be read the same way.
FINDINGS = ("tips", "valleys", "chain_code", "measurements", "points")


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="handweb inspect",
        description="Show the landmarks, chain code and measurements of hands.",
        epilog="Exits with 1 if an image was refused.",
    )
    options.add_paths(parser)
    options.add_dpi(parser)
    options.add_parameters(parser)  # As in the other commands, though measuring uses no fit.
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")
    parser.add_argument(
        "--binarisation",
        choices=BINARISATIONS,
        default="adaptive",
        help="the others are the papers' thresholds, for studies (default: %(default)s)",
    )
    given = parser.parse_args(arguments)

    refused = False
    for path in options.images_in(parser, given.paths):
        report = inspect(path, given.dpi, given.binarisation)
        refused |= report["problem"] is not None
        print(json.dumps(report) if given.json else describe(report))
    return int(refused)


def inspect(path: Path, dpi: float | None, binarisation: str) -> dict[str, Any]:
    report: dict[str, Any] = {"file": str(path), "problem": None, "message": ""}
    try:
        return report | extract(read_scan(path, dpi), binarisation).as_json()
    except Unusable as refusal:
        reason = {"problem": refusal.problem.value, "message": refusal.advice}
        return report | reason | dict.fromkeys(FINDINGS)


def describe(report: dict[str, Any]) -> str:
    if report["problem"]:
        return f"{report['file']}: refused ({report['problem']}). {report['message']}\n"
    rows = {
        name.replace("_", " "): f"{value:.1f} {report['unit']}{'²' if name == 'area' else ''}"
        for name, value in report["measurements"].items()
    }
    for name in ("tips", "valleys"):
        rows[name] = " ".join(f"({x:.0f}, {y:.0f})" for x, y in report[name])
    rows["chain code"] = f"{report['chain_code'][:40]}… ({len(report['chain_code'])} steps)"
    table = "".join(f"  {name:17}{value}\n" for name, value in rows.items())
    return f"{report['file']}: {report['side']} hand\n{table}"

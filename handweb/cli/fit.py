"""`handweb fit`: learn the matchers' parameters from labelled folders."""

import sys
from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path

from biometrics.archives import UnreadableFiles
from biometrics.evaluation.datasets import UnreadableLabels, read_labels
from biometrics.evaluation.metrics import equal_error_rate
from biometrics.matching import DEFAULT_THRESHOLD, MATCHERS, Template
from biometrics.matching.fitting import fit
from biometrics.matching.samples import Sample, by_source, pair_kinds
from biometrics.matching.validation import cross_validate
from biometrics.problems import Unusable
from handweb.cli import options


@dataclass(frozen=True)
class Source:
    folder: Path
    dpi: float | None


def main(arguments: list[str]) -> int:
    parser = ArgumentParser(
        prog="handweb fit",
        description="Learn the matchers' parameters from labelled folders of hands.",
    )
    parser.add_argument(
        "sources",
        nargs="+",
        type=source,
        metavar="FOLDER[@DPI]",
        help="one folder for each scanner or camera, with its true resolution if that is known",
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="where to write the parameters")
    parser.add_argument(
        "--validate", action="store_true", help="print error rates of people left out of the fit"
    )
    given = parser.parse_args(arguments)
    if not (given.out or given.validate):
        parser.error("give --out, --validate or both")

    try:
        samples = [sample for each in dict.fromkeys(given.sources) for sample in read(each)]
        if given.out:
            parameters = fit(samples)
            given.out.write_bytes(parameters.to_bytes())
            print(f"Wrote {given.out}, with the checksum {parameters.checksum[:12]}.")
            for name, calibration in parameters.calibrations.items():
                print(f"Scores of {name} above {calibration.measured_up_to:g} are extrapolated.")
        if given.validate:
            validate(samples)
    except (OSError, ValueError) as error:
        parser.error(str(error))
    return 0


def source(text: str) -> Source:
    folder, at, dpi = text.rpartition("@")
    if not at or Path(text).exists():
        return Source(options.existing_path(text), None)
    return Source(options.existing_path(folder), options.resolution(dpi))


def read(source: Source) -> list[Sample]:
    try:
        reading = read_labels(source.folder)
    except (UnreadableFiles, UnreadableLabels) as error:
        raise ValueError(f"{source.folder}: {error}") from error
    print(f"{source.folder}: {reading}")
    # Where no visit is named, every scan is taken for a placement of its own.
    has_visits = any(label.visit for label in reading.labels)
    samples = []
    for label in (label for label in reading.labels if label.subject):
        try:
            template = Template.read(source.folder / label.file, label.dpi or source.dpi)
        except Unusable as refusal:
            print(f"{label.file}: left out ({refusal.problem}).", file=sys.stderr)
            continue
        visit = label.visit if has_visits else label.file
        samples.append(Sample(template, label.subject, visit, str(source.folder)))
    return samples


def validate(samples: list[Sample]) -> None:
    try:
        tables = cross_validate(samples)
    except ValueError as error:
        raise ValueError(f"With a third of the people left out: {error}") from error
    print(f"\nPeople left out of the fit, at the threshold {DEFAULT_THRESHOLD:g}:")
    for members in by_source(samples):
        same, different = pair_kinds(members)
        for name in MATCHERS if same.any() and different.any() else ():
            table = tables[members[0].source, name]
            genuine, impostors = table[same], table[different]
            print(
                f"{members[0].source}, {name}: EER {equal_error_rate(genuine, impostors):.2%}, "
                f"false matches {(impostors >= DEFAULT_THRESHOLD).sum()}/{len(impostors)} "
                f"(highest {impostors.max():.1f}), "
                f"false non-matches {(genuine < DEFAULT_THRESHOLD).sum()}/{len(genuine)}"
            )

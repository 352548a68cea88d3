"""`handweb evaluate`: error rates on a labelled folder, as a report."""

import shutil
import sys
import textwrap
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import fields
from pathlib import Path

from biometrics.archives import Archive, Files, Folder, UnreadableFiles
from biometrics.documents.model import Table, shown
from biometrics.evaluation import layout
from biometrics.evaluation.acquisition import acquire
from biometrics.evaluation.collection import read_events
from biometrics.evaluation.corpus import within
from biometrics.evaluation.datasets import Reading, UnreadableLabels, read_labels
from biometrics.evaluation.estimate import estimate
from biometrics.evaluation.exports import export
from biometrics.evaluation.protocols import PROTOCOLS
from biometrics.evaluation.report import evaluate
from biometrics.evaluation.schema import Report
from biometrics.evaluation.settings import NotEvaluable, Settings, method_titles, presets
from biometrics.evaluation.summary import SYNTHETIC
from biometrics.evaluation.wording import counted, duration, headline
from biometrics.extraction import BINARISATIONS
from biometrics.matching import Parameters
from handweb.cli.options import add_dpi, add_parameters, existing_path

NUMBERS = {
    "train": "the n of train-n and open-set",
    "threshold": "the operating threshold of fused and geometry",
    "starts": "random starts of each network",
    "seed": "for the networks, the strangers and the intervals",
    "false_match_cost": "for the minimum DCF",
    "false_non_match_cost": "for the minimum DCF",
    "genuine_prior": "the share of claims that are true, for the minimum DCF",
}
SET_BY_PRESET = ("protocol", "train", "binarisation")
EXAMPLES = 3
WIDTH = 96


def main(arguments: list[str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.preset and any(getattr(options, name) is not None for name in SET_BY_PRESET):
        parser.error("--preset sets --protocol, --train and --binarisation itself")
    if not (options.out or options.dry_run):
        parser.error("give --out DIR, the folder for the report")
    try:
        fit = options.parameters
        parameters = Parameters.load(fit) if fit else Parameters.shipped()
    except (OSError, ValueError) as error:
        parser.error(f"{fit}: {error}")
    try:
        with ExitStack() as stack:
            path = options.folder
            files = Folder(path) if path.is_dir() else Archive(stack.enter_context(path.open("rb")))
            return _run(files, parameters, options)
    except (UnreadableFiles, UnreadableLabels, NotEvaluable, OSError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")
    except KeyboardInterrupt:
        parser.exit(130, "\nStopped. The same command resumes a preset's study.\n")


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "handweb evaluate",
        description="Measure error rates on labelled images, and write report.pdf, report.json, "
        "report.xlsx and scores.csv. Identities come from labels.csv, a folder for each person, "
        "or file names such as 012_3.jpg.",
    )
    add = parser.add_argument
    add("folder", type=existing_path, metavar="FOLDER", help="a folder, or a ZIP archive")
    add("--out", type=Path, metavar="DIR", help="where to write the report")
    add("--dry-run", action="store_true", help="only show how each file's identity is read")
    add_dpi(parser)
    add(
        "--method",
        action="append",
        dest="methods",
        choices=method_titles(),
        metavar="NAME",
        help=f"may be repeated; by default all of {', '.join(method_titles())}",
    )
    add("--protocol", choices=PROTOCOLS, help=f"by default {Settings.protocol}")
    add("--preset", choices=presets(), help="run a paper's whole study; it resumes if stopped")
    add("--binarisation", choices=BINARISATIONS, help=f"by default {Settings.binarisation}")
    for name, meaning in NUMBERS.items():
        usual = getattr(Settings, name)
        add(
            f"--{name.replace('_', '-')}",
            type=type(usual),
            metavar="N",
            help=f"{meaning} ({usual:g})",
        )
    add("--source", default="", metavar="TEXT", help="where the data is from, for the report")
    add_parameters(parser)
    return parser


def _run(files: Files, parameters: Parameters, options: Namespace) -> int:
    given = {field.name: getattr(options, field.name, None) for field in fields(Settings)}
    settings = Settings(**{name: value for name, value in given.items() if value is not None})
    reading, events = read_labels(files), read_events(files)
    _show_reading(reading, len(reading.labels) if options.dry_run else EXAMPLES)
    seconds, measuring = estimate(settings, reading.labels)
    print(f"{settings.protocol_title}: this takes {duration(seconds)}.", flush=True)
    if options.dry_run:
        return 0

    unfinished = options.out / ".unfinished"
    unfinished.mkdir(parents=True, exist_ok=True)
    progress = ProgressLine()
    name = options.folder.resolve().name
    corpus = acquire(
        files,
        reading,
        settings,
        name=name,
        source=options.source,
        progress=within(progress, 0, measuring),
    )
    with (unfinished / "scores.csv").open("wb") as scores:
        report = evaluate(
            corpus.with_events(events),
            settings,
            parameters,
            scores.write,
            checkpoints=Checkpoints(unfinished),
            progress=within(progress, measuring, 1),
        )
    for file, content in export(report).items():
        (options.out / file).write_bytes(content)
    (unfinished / "scores.csv").replace(options.out / "scores.csv")
    shutil.rmtree(unfinished)
    progress.clear()
    _show_report(report)
    print(f"\nWrote report.pdf, report.json, report.xlsx and scores.csv to {options.out}.")
    return int(any(sample.problem for sample in corpus.samples))


def _show_reading(reading: Reading, most: int) -> None:
    print(reading)
    for label in reading.labels[:most]:
        known = {"subject": label.subject or "unknown", "visit": label.visit, "hand": label.hand}
        print(f"  {label.file}: {', '.join(f'{k} {v}' for k, v in known.items() if v)}")
    if len(reading.labels) > most:
        print("  … --dry-run lists them all.")


def _show_report(report: Report) -> None:
    for text in [SYNTHETIC] * report["synthetic"] + report["summary"] + report["notes"]:
        print(f"\n{textwrap.fill(text, WIDTH)}")
    rows: list[list] = [["Method", "EER", "FMR", "FNMR", "Rank 1"]]
    for method in report["methods"]:
        rates = method["fmr"], method["fnmr"], method["rank_1"]
        cells = [f"{headline(r)} ({counted(*r['counts'])})" if r else None for r in rates]
        rows.append([method["name"], headline(method["eer"]), *cells])
    _show_table(rows)
    for block in (block for section in layout.study(report) for block in section.blocks):
        if isinstance(block, Table):
            print(f"\n{block.title}", end="")
            _show_table([block.header, *block.rows])
            print(textwrap.fill(block.note, WIDTH))
        else:
            print(f"\n{textwrap.fill(str(block), WIDTH)}")


def _show_table(rows: Sequence[Sequence]) -> None:
    texts = [[shown(cell)[0] for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    print("", *("  ".join(map(str.ljust, row, widths)).rstrip() for row in texts), sep="\n")


class ProgressLine:
    """One changing line on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._shown_at = time.monotonic()

    def __call__(self, share: float, note: str) -> None:
        if time.monotonic() - self._shown_at >= (0.1 if self._live else 10):
            self._shown_at = time.monotonic()
            self.clear()
            print(
                f"{share:4.0%} {note}", end="" if self._live else "\n", file=sys.stderr, flush=True
            )

    def clear(self) -> None:
        if self._live:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)


class Checkpoints(dict[str, bytes]):
    """The finished parts of a study, each kept in a file as soon as it is set."""

    def __init__(self, folder: Path) -> None:
        super().__init__({file.stem: file.read_bytes() for file in folder.glob("*.done")})
        self._folder = folder

    def __setitem__(self, key: str, value: bytes) -> None:
        (part := self._folder / f"{key}.part").write_bytes(value)
        part.replace(part.with_suffix(".done"))
        super().__setitem__(key, value)

"""All fourteen methods on real hands, with nobody scored by parameters that were fitted to them.

python -m benchmarks.methods FLATBED_FOLDER CAMERA_FOLDER

The two matchers are fitted again and again, so that each pair of people is scored by a fit that
saw neither. The papers' methods learn only from each round's enrolled images anyway.
"""

from argparse import ArgumentParser
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from biometrics.archives import Folder
from biometrics.evaluation import trials
from biometrics.evaluation.acquisition import acquire
from biometrics.evaluation.corpus import unwatched
from biometrics.evaluation.datasets import read_labels
from biometrics.evaluation.figures import Figures
from biometrics.evaluation.methods import Calibrated, Trained
from biometrics.evaluation.population import Population
from biometrics.evaluation.protocols import plan
from biometrics.evaluation.settings import Settings, method_titles
from biometrics.evaluation.wording import counted, headline, interval
from biometrics.matching import MATCHERS
from biometrics.matching.samples import Sample
from biometrics.matching.validation import cross_validate

SETTINGS = {"flatbed": Settings(dpi=60), "camera": Settings(protocol="across-visits")}
COUNTED = {"rank_1": "rank 1", "fnmr": "rejected", "stranger_fmr": "strangers accepted"}


@dataclass
class LeftOut:
    """Stands in for a matcher, with scores that were worked out beforehand."""

    name: str
    table: np.ndarray

    def pair_scores(self, *_: Any) -> np.ndarray:
        return self.table


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    for source in SETTINGS:
        parser.add_argument(source, type=Path)
    folders = vars(parser.parse_args())
    populations = {
        source: Population(
            acquire(Folder(folder), read_labels(folder), SETTINGS[source], name=source)
        )
        for source, folder in folders.items()
    }
    tables = cross_validate(
        [
            Sample(sample.template, sample.label.subject, sample.label.visit, source)
            for source, population in populations.items()
            for sample in population.samples
            if sample.template
        ]
    )
    headings = [f"{s.title()}: {title}" for s in SETTINGS for title in ("EER", *COUNTED.values())]
    print("| Method |", " | ".join(headings), "|\n|---|" + "--:|" * len(headings))
    for name in method_titles():
        cells = []
        for source, population in populations.items():
            figures = measure(name, population, SETTINGS[source], tables.get((source, name)))
            cells.append(f"{headline(figures['eer'])} ({interval(figures['eer'])})")
            cells += [counted(*figures[rate]["counts"]) for rate in COUNTED]
        print(f"| `{name}` |", " | ".join(cells), "|", flush=True)
    for source, population in populations.items():
        figures = measure("d1", population, SETTINGS[source], None)
        print(
            f"{source}: {len(population.templates)} usable of {len(population.samples)} labelled "
            f"images, {len(population.subjects)} people, {figures['gallery_size']} enrolled, "
            f"{figures['sweep']['genuine']} genuine, {figures['sweep']['impostor']} impostor scores"
        )


def measure(name: str, population: Population, settings: Settings, table: Any) -> Any:
    method: Any = (
        Calibrated(LeftOut(name, table), settings.threshold, {})
        if name in MATCHERS
        else Trained(name, settings)
    )
    rounds = plan(population, settings.protocol, settings.train, settings.seed)
    made = trials.run(method, population, rounds, unwatched)
    return Figures(population, settings.costs, settings.seed).of(method, made)


if __name__ == "__main__":
    main()

"""scores.csv: every comparison, from which each figure can be worked out again."""

import hashlib
from collections.abc import Callable

import numpy as np

from biometrics.evaluation.population import Population
from biometrics.evaluation.trials import Kind, Trials, by_round
from biometrics.tables import Cell, csv_lines

HEADER = (
    *("method", "round", "kind", "probe", "probe_subject", "claimed_subject", "hand"),
    *("reference", "threshold", "score", "match", "synthetic", "about"),
)
ROWS_AT_ONCE = 50_000


def _cells(*cells: Cell) -> str:
    """Part of a line. Quoting each name once, not once a comparison, is ten times faster."""
    return next(csv_lines([cells])).removesuffix("\r\n")


class ScoreFile:
    """`about` goes in the last cell of the first row, so that every row is still one score."""

    def __init__(
        self, write: Callable[[bytes], object], population: Population, about: str
    ) -> None:
        self._about = _cells(about)
        self._put = write
        self._population = population
        self._checksum = hashlib.sha256()
        self._write(_cells(*HEADER) + "\n")

    @property
    def checksum(self) -> str:
        return self._checksum.hexdigest()

    def add(self, method: str, trials: Trials) -> None:
        labels = [sample.label for sample in self._population.samples]
        probes = [_cells(label.file, label.subject) for label in labels]
        synthetic = [_cells(label.synthetic) for label in labels]
        for number, (each, thresholds, comparisons) in enumerate(by_round(trials), 1):
            starts = [f"{method},{number},{kind.name.lower()}" for kind in Kind]
            claims = {
                identity: _cells(
                    labels[references[0]].subject,
                    self._population.identities[identity].side,
                    labels[references[0]].file
                    if len(references) == 1
                    else f"{len(references)} images",
                )
                + f",{threshold}"
                for (identity, references), threshold in zip(
                    each.gallery.items(), thresholds.astype(str), strict=True
                )
            }
            scored = comparisons[~np.isnan(comparisons["score"])]
            for start in range(0, len(scored), ROWS_AT_ONCE):
                rows = scored[start : start + ROWS_AT_ONCE]
                columns = [rows[name].tolist() for name in ("kind", "probe", "claimed", "match")]
                # The shortest digits that give the very same float32 back.
                scores = rows["score"].astype(str).tolist()
                lines = (
                    f"{starts[kind]},{probes[probe]},{claims[claimed]},{score},"
                    f"{'true' if match else 'false'},{synthetic[probe]},\n"
                    for kind, probe, claimed, match, score in zip(*columns, scores, strict=True)
                )
                self._write(f"{next(lines)[:-1]}{self._about}\n{''.join(lines)}")
                self._about = ""

    def _write(self, text: str) -> None:
        data = text.encode()
        self._checksum.update(data)
        self._put(data)

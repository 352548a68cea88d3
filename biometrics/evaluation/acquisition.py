"""From a data set's images to a corpus."""

import hashlib
import time
from dataclasses import replace

from numpy.typing import NDArray

from biometrics.archives import Files, UnreadableFiles
from biometrics.evaluation.corpus import Corpus, Progress, Sample, unwatched
from biometrics.evaluation.datasets import Reading
from biometrics.evaluation.settings import NotEvaluable, Settings, presets
from biometrics.extraction import Hand, extract
from biometrics.matching import Template, was_not_lifted
from biometrics.problems import Problem, Unusable
from biometrics.reading import read_scan
from biometrics.synthetic import is_synthetic

# All pairs of this many take about 2 GB.
MAX_IMAGES = 6000


def check_size(images: int) -> None:
    if images > MAX_IMAGES:
        raise NotEvaluable(f"These are {images:,} images. An evaluation takes {MAX_IMAGES:,}.")


def acquire(
    files: Files,
    reading: Reading,
    settings: Settings,
    *,
    name: str,
    source: str = "",
    progress: Progress = unwatched,
) -> Corpus:
    """Measure every image, one at a time. A label's own dpi comes before that of the settings."""
    samples = []
    last_points: dict[str, NDArray] = {}
    checksum = hashlib.sha256()
    started = time.process_time()
    for done, label in enumerate(reading.labels):
        total = len(reading.labels)
        progress(done / total, f"Measuring image {done + 1:,} of {total:,}")
        try:
            data = files.read(label.file)
            checksum.update(hashlib.sha256(data).digest())
            label = replace(label, synthetic=label.synthetic or is_synthetic(data))
            hand = _measure(data, label.dpi or settings.dpi, settings)
        except UnreadableFiles:
            samples.append(Sample(label, None, Problem.NOT_AN_IMAGE.value))
        except Unusable as refusal:
            samples.append(Sample(label, None, refusal.problem.value))
        else:
            last = last_points.get(label.subject) if label.subject else None
            still = last is not None and was_not_lifted(last, hand.points, hand.size)
            samples.append(Sample(label, Template.of(hand), not_lifted=still))
            last_points[label.subject] = hand.points
    seconds = (time.process_time() - started) / len(samples)
    return Corpus(
        name, source, str(reading), samples, reading.missing, checksum.hexdigest(), seconds
    )


def _measure(data: bytes, dpi: float | None, settings: Settings) -> Hand:
    if settings.preset:
        return presets()[settings.preset].measure(data, dpi)
    # Exactly, as the site does, so that an exported study gives the site's templates.
    return extract(read_scan(data, dpi, exact=True), settings.binarisation)

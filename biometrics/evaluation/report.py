"""An evaluation from end to end: a corpus and settings in, a report and every score out."""

import hashlib
import json
import platform
from collections.abc import Callable, Mapping, MutableMapping
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import accumulate, pairwise

from biometrics.evaluation import findings, trials
from biometrics.evaluation.corpus import Corpus, Progress, unwatched, within
from biometrics.evaluation.description import cautions, describe
from biometrics.evaluation.estimate import method_seconds, study_seconds
from biometrics.evaluation.figures import Figures
from biometrics.evaluation.methods import Method, method_named
from biometrics.evaluation.population import Population
from biometrics.evaluation.protocols import PROTOCOLS, plan
from biometrics.evaluation.schema import MethodTiming, Report, Timings
from biometrics.evaluation.score_file import ScoreFile
from biometrics.evaluation.settings import NotEvaluable, Settings, presets, select
from biometrics.evaluation.summary import about, summarise
from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching import Parameters, Template

PACKAGES = ("handweb", "numpy", "scikit-learn", "opencv-python-headless", "pillow")


def evaluate(
    corpus: Corpus,
    settings: Settings,
    parameters: Parameters,
    write_scores: Callable[[bytes], object],
    *,
    personal_thresholds: Mapping[str, float] | None = None,
    checkpoints: MutableMapping[str, bytes] | None = None,
    progress: Progress = unwatched,
) -> Report:
    """Run every method, and a preset's study, or raise NotEvaluable.

    `write_scores` is given scores.csv piece by piece. A study keeps its finished trainings in
    `checkpoints`, and skips those that it finds there.
    """
    population = Population(corpus)
    complete, incomplete = _select(population, settings) if settings.preset else (None, {})
    layout = plan(population, settings.protocol, settings.train, settings.seed, complete)
    protocol = PROTOCOLS[settings.protocol]
    needs = protocol.needs.format(n=settings.train)
    data = describe(corpus, population, layout, settings.seed)
    if not data["people_tested"] or data["people"] < 2:
        raise NotEvaluable(_too_little(corpus, needs))

    report = Report(
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        summary=[],
        synthetic=data["synthetic_images"] > 0,
        protocol=f"{settings.protocol_title}. {protocol.description.format(n=settings.train)}",
        data=data,
        settings=asdict(settings),
        notes=[*corpus.notes, *cautions(data, settings)],
        methods=[],
        study=None,
        exclusions=list(findings.exclusions(corpus, population, layout, needs, incomplete)),
        suspects=list(findings.suspects_in_labels(population)),
        timing=Timings(seconds_per_image=corpus.seconds_per_image, methods=[]),
        versions=versions(),
        checksums={"files": corpus.files_checksum} if corpus.files_checksum else {},
    )
    report["checksums"] |= {"templates": population.checksum(), "parameters": parameters.checksum}
    scores = ScoreFile(write_scores, population, about(report))
    figures = Figures(population, settings.costs, settings.seed)
    *stages, study_stage = _stages(progress, settings, population, len(complete or ()))
    for name, stage in zip(settings.methods, stages, strict=True):
        method = method_named(name, settings, parameters, personal_thresholds or {})
        made = trials.run(method, population, layout, _titled(stage, method.title))
        if (result := figures.of(method, made)) is None:
            report["notes"].append(f"{method.title} has no figures: too few hands to learn from.")
            continue
        report["methods"].append(result)
        report["timing"]["methods"].append(_timing(method))
        scores.add(name, made)
        if name == "fused":
            report["suspects"] += findings.suspects_in_scores(population, made)
        del made  # Or two methods' trials would be held at once.
    if not report["methods"]:
        raise NotEvaluable(_too_little(corpus, needs))
    if complete:
        measured_afresh = corpus.seconds_per_image is not None
        report["study"] = presets()[settings.preset].run(
            complete, settings.seed, study_stage, checkpoints, preprocessed=measured_afresh
        )

    results = json.dumps([report["methods"], report["study"]]).encode()
    report["checksums"]["figures"] = hashlib.sha256(results).hexdigest()
    report["checksums"]["scores.csv"] = scores.checksum
    report["summary"] = summarise(report)
    return report


def versions() -> dict[str, str]:
    own = {"extractor": str(EXTRACTOR_VERSION), "python": platform.python_version()}
    return {package: version(package) for package in PACKAGES} | own


def _select(
    population: Population, settings: Settings
) -> tuple[dict[str, list[Template]], dict[str, str]]:
    """A paper studies one hand of each person: here, the one with more images."""
    hands: dict[str, list[Template]] = {}
    for hand in population.identities:
        subject = population.subjects[hand.person]
        templates = [t for image in hand.images if (t := population.samples[image].template)]
        hands[subject] = max(templates, hands.get(subject, []), key=len)
    return select(settings, hands)


def _too_little(corpus: Corpus, needs: str) -> str:
    usable = sum(sample.template is not None for sample in corpus.samples)
    return (
        f"There is too little to compare. This protocol needs two people, and hands with {needs}. "
        f"Of {len(corpus.samples):,} images of {len(corpus.subjects()):,} people, {usable:,} "
        "could be measured."
    )


def _stages(
    progress: Progress, settings: Settings, population: Population, studied: int
) -> list[Progress]:
    """A callback for each method and one for the study, with shares by their likely time."""
    size = len(population.templates), len(population.identities)
    seconds = [method_seconds(name, settings, *size) for name in settings.methods]
    ends = list(accumulate([*seconds, study_seconds(settings, studied)], initial=0.0))
    return [within(progress, start / ends[-1], end / ends[-1]) for start, end in pairwise(ends)]


def _titled(progress: Progress, title: str) -> Progress:
    return lambda share, note: progress(share, f"{title}: {note}")


def _timing(method: Method) -> MethodTiming:
    spent = method.timing
    return MethodTiming(
        method=method.name,
        seconds_per_fit=spent.training / spent.fits if spent.fits else None,
        seconds_per_comparison=spent.comparing / max(spent.comparisons, 1),
    )

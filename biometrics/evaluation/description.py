"""What the data is like, and where that should make a reader careful."""

from collections.abc import Iterator

import numpy as np

from biometrics.evaluation.corpus import Corpus
from biometrics.evaluation.intervals import Bootstrap
from biometrics.evaluation.population import UNKNOWN_VISIT, Population
from biometrics.evaluation.protocols import Plan, mates
from biometrics.evaluation.schema import Count, Data, Rate
from biometrics.evaluation.settings import Settings
from biometrics.matching import MATCHERS

# With fewer people, even a test without errors can't show a rate under 10%.
FEW_PEOPLE = 30


def describe(corpus: Corpus, population: Population, plan: Plan, seed: int) -> Data:
    tested = np.delete(population.owner, plan.too_few)
    return Data(
        name=corpus.name,
        source=corpus.source,
        reading=corpus.reading,
        images=len(corpus.samples),
        usable_images=len(population.templates),
        synthetic_images=sum(sample.label.synthetic for sample in corpus.samples),
        images_with_scale=sum(template.absolute for template in population.templates),
        people=len(population.subjects),
        people_tested=len(np.unique(tested)),
        same_visit=_same_visit(population, plan),
        not_lifted=sum(sample.not_lifted for sample in population.samples),
        failure_to_acquire=_failure_to_acquire(corpus, population, seed),
        failure_to_enrol=_failure_to_enrol(population, plan.references_needed, seed),
        collection=corpus.collection,
    )


def _failure_to_acquire(corpus: Corpus, population: Population, seed: int) -> Rate | None:
    """An image with no identity is taken for a person of its own."""
    unlabelled = [bool(sample.problem) for sample in corpus.samples if not sample.label.subject]
    people = len(population.subjects)
    return Bootstrap(people + len(unlabelled), seed).rate(
        np.append(~population.usable, np.array(unlabelled, bool)),
        np.append(population.person, people + np.arange(len(unlabelled))),
    )


def _failure_to_enrol(population: Population, needed: int, seed: int) -> Rate | None:
    """Among hands that were presented often enough, those with too few usable images."""
    presented = np.bincount(population.identity)
    usable = np.bincount(population.identity, population.usable)
    tried = presented >= needed
    bootstrap = Bootstrap(len(population.subjects), seed)
    return bootstrap.rate(usable[tried] < needed, population.owner[tried])


def _same_visit(population: Population, plan: Plan) -> Count:
    visit, close, tests = population.visit, 0, 0
    for each in plan.closed or plan.open:
        references = list(each.gallery.values())
        genuine = mates(population, each) & each.counted & population.usable[each.probes, None]
        for row, column in np.argwhere(genuine):
            own, enrolled = visit[each.probes[row]], visit[references[column]]
            close += bool(own == UNKNOWN_VISIT or np.isin(enrolled, (own, UNKNOWN_VISIT)).any())
            tests += 1
    return Count(count=close, of=tests)


def cautions(data: Data, settings: Settings) -> Iterator[str]:
    if data["people_tested"] < FEW_PEOPLE:
        yield (
            f"Only {data['people_tested']} people were tested, so the intervals are wide, and "
            "small differences between methods mean nothing."
        )
    if close := data["same_visit"]["count"]:
        yield (
            f"In {close:,} of {data['same_visit']['of']:,} genuine tests, an enrolled image is or "
            "may be from the same visit. Hands change between visits, so expect more false "
            "rejections in use. The across-visits protocol measures that."
        )
    if data["not_lifted"]:
        yield (
            f"In {data['not_lifted']:,} images the hand lies just as it did in the one before. "
            "It was probably not lifted, which flatters every method."
        )
    if data["images_with_scale"] < data["usable_images"]:
        unscaled = data["usable_images"] - data["images_with_scale"]
        yield f"{unscaled:,} images have no stated resolution, so the hand's size was not used."
    if settings.as_deployed and set(settings.methods) - set(MATCHERS):
        yield (
            "The classifier is trained afresh in each round. The live one knows only the site's "
            "subjects, and has learned the very scans on which they would be tested."
        )
    if set(settings.methods) & set(MATCHERS) and not data["synthetic_images"]:
        yield (
            "The matchers' figures hold only for people who were not used to fit or calibrate "
            "their parameters. Nothing is fitted to this data during the evaluation."
        )

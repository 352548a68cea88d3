"""What was left out of an evaluation, and which labels look wrong."""

from collections.abc import Iterator, Mapping

import numpy as np

from biometrics.evaluation.corpus import Corpus
from biometrics.evaluation.population import Population
from biometrics.evaluation.protocols import Plan
from biometrics.evaluation.schema import Finding
from biometrics.evaluation.trials import Kind, Trials
from biometrics.matching import DEFAULT_THRESHOLD, identification_threshold

TOO_FEW = "Too few images"
REFUSED = "Refused"


def exclusions(
    corpus: Corpus, population: Population, plan: Plan, needs: str, reasons: Mapping[str, str]
) -> Iterator[Finding]:
    """`reasons` are a preset's own, for the subjects that it left out."""
    for identity in sorted(plan.too_few, key=population.name):
        hand = population.identities[identity]
        usable = int(population.usable[hand.images].sum())
        reason = f"{usable} of {len(hand.images)} usable; the protocol needs {needs}"
        detail = reasons.get(population.subjects[hand.person], reason)
        yield Finding(what=TOO_FEW, name=population.name(identity), detail=detail)
    for sample in corpus.samples:
        if sample.problem:
            problem = sample.problem.replace("_", " ")
            yield Finding(what=REFUSED, name=sample.label.file, detail=problem)
    for copy, original in population.repeats:
        yield Finding(what="Repeated image", name=copy.file, detail=f"the same as {original.file}")
    for sample in corpus.samples:
        if not sample.label.subject and not sample.problem:
            detail = "counts only towards failure to acquire"
            yield Finding(what="No identity", name=sample.label.file, detail=detail)
    for file in corpus.missing:
        yield Finding(what="Missing", name=file, detail="listed in the labels, but not there")


def suspects_in_labels(population: Population) -> Iterator[Finding]:
    for copy, original in population.repeats:
        if copy.subject != original.subject:
            detail = f"the same image is {original.file}, under {original.subject}"
            yield Finding(what="One image, two subjects", name=copy.file, detail=detail)
    for hand in population.identities:
        for sample in (population.samples[image] for image in hand.images):
            if sample.template and sample.template.side != hand.side:
                detail = f"filed as a {hand.side} hand, and looks like a {sample.template.side} one"
                yield Finding(what="Other hand", name=sample.label.file, detail=detail)


def suspects_in_scores(population: Population, trials: Trials) -> Iterator[Finding]:
    """From a calibrated matcher's scores. They stay in the figures, as errors."""
    genuine, every = trials.scored(Kind.GENUINE), trials.comparisons
    best_own = np.full(len(population.samples), np.nan)
    np.fmax.at(best_own, genuine["probe"], genuine["score"])
    # So high that chance would hardly bring one such score in this many comparisons.
    beyond_chance = identification_threshold(len(population.templates) * len(population.identities))
    strong = every[every["score"] >= beyond_chance]
    strong = strong[population.identity[strong["probe"]] != strong["claimed"]]

    misfiled, joined = set(), set()
    for comparison in strong[np.argsort(-strong["score"], kind="stable")]:
        probe, other = int(comparison["probe"]), int(comparison["claimed"])
        own = int(population.identity[probe])
        if best_own[probe] < DEFAULT_THRESHOLD and probe not in misfiled:
            misfiled.add(probe)
            joined.add(frozenset((own, other)))
            yield Finding(
                what="May be misfiled",
                name=population.samples[probe].label.file,
                detail=f"scores {comparison['score']:.0f} against {population.name(other)}, "
                f"and {best_own[probe]:.0f} against its own subject",
            )
    for comparison in strong[np.argsort(-strong["score"], kind="stable")]:
        own, other = int(population.identity[comparison["probe"]]), int(comparison["claimed"])
        if (pair := frozenset((own, other))) not in joined:
            joined.add(pair)
            yield Finding(
                what="May be one person",
                name=population.name(own),
                detail=f"scores {comparison['score']:.0f} against {population.name(other)}",
            )
    # A quarter of the threshold is a score that one in ten other people's hands reach.
    for at in np.flatnonzero(best_own < DEFAULT_THRESHOLD / 4):
        if at not in misfiled:
            detail = f"scores {best_own[at]:.0f} against its own subject, as a stranger might"
            file = population.samples[at].label.file
            yield Finding(what="Unlike its subject", name=file, detail=detail)

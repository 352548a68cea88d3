"""What every method makes of one probe. It is worked out when asked for, so erasure leaves none."""

from dataclasses import dataclass
from uuid import UUID

from biometrics.evaluation.settings import method_titles
from biometrics.matching import MATCHERS, Template
from handweb.gallery.index import compare
from handweb.gallery.models import EnrolledHand
from handweb.policy.models import Policy
from handweb.subjects.models import Subject
from handweb.training.deciding import matcher_of
from handweb.training.models import ModelVersion, TrainedClassifier
from handweb.training.ranking import Ranked, Ranker, has_learned
from handweb.training.versions import live_version


@dataclass(frozen=True)
class Opinion:
    method: str
    title: str
    agrees: bool | None
    """Whether it takes the hand for the subject's. None if it can't say, for the `reason` given."""
    reason: str = ""
    score: float | None = None
    """A matcher's calibrated score, or a classifier's similarity on a scale of its own."""
    rank: int | None = None
    among: int | None = None
    first_choice: Subject | None = None


@dataclass(frozen=True)
class Opinions:
    subject: Subject
    threshold: float
    version: int | None
    """Whose classifiers were asked."""
    opinions: list[Opinion]


def ask_every_method(probe: Template, subject: Subject, threshold: float) -> Opinions:
    titles, live = method_titles(), live_version()
    hands = EnrolledHand.objects.filter(subject=subject)
    opinions = []
    for name in MATCHERS:
        hits = compare(probe, matcher_of(name, live), hands)
        score = hits[0].score if hits else 0.0
        opinions.append(Opinion(name, titles[name], score >= threshold, score=score))

    version = _version_to_ask(live)
    trained = list(TrainedClassifier.objects.filter(version=version))
    learned = bool(trained) and has_learned(trained[0], subject.pk, probe)
    rankings = {each.method: Ranker(each).rank(probe) for each in trained}
    firsts = Subject.objects.in_bulk([r[0].subject_id for r in rankings.values() if r])
    for name, title in titles.items():
        if name in rankings:
            opinions.append(
                _ranked(name, title, rankings[name], subject.pk if learned else None, firsts)
            )
        elif name not in MATCHERS:
            opinions.append(Opinion(name, title, None, "Not trained yet"))
    return Opinions(subject, threshold, version.number if version else None, opinions)


def _version_to_ask(live: ModelVersion | None) -> ModelVersion | None:
    """The live one if its classifier decides; otherwise the newest, which knows most people."""
    if live and not live.classifiers_erased and Policy.current().method not in MATCHERS:
        return live
    return ModelVersion.objects.usable().filter(classifiers_erased=False).only("pk").first()


def _ranked(
    name: str, title: str, ranking: list[Ranked], wanted: UUID | None, firsts: dict[UUID, Subject]
) -> Opinion:
    order = [hand.subject_id for hand in ranking]
    if wanted is None:
        return Opinion(name, title, None, "Hasn't learned this hand")
    if wanted not in order:
        return Opinion(name, title, None, "Needs the scan's resolution")
    at = order.index(wanted)
    similarity, first = ranking[at].similarity, firsts.get(order[0])
    return Opinion(name, title, at == 0, "", similarity, at + 1, len(order), first)

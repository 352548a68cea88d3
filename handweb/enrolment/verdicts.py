"""Whether a scan belongs in an enrolment."""

from collections.abc import Sequence

import numpy as np
from django.db.models import QuerySet

from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching import Template, was_not_lifted
from biometrics.matching.matcher import Matcher
from handweb.enrolment.models import Enrolment, Take
from handweb.errors import Refused
from handweb.gallery.hands import current_version, templates_of
from handweb.gallery.measuring import Measurement
from handweb.gallery.models import EnrolledHand, Sample, StoredTemplate, UsedImage

Verdict = Take.Verdict

# At most one other hand in 1,000 gets this far. Early scans have only one or two samples to match,
# so the threshold for recognition would send too many people back for a retake.
SAME_HAND = 30.0


class Judge:
    """Gives the verdicts on an enrolment's next takes. Use it in one transaction, so none race."""

    def __init__(self, enrolment: Enrolment, matcher: Matcher) -> None:
        self._enrolment, self._matcher = enrolment, matcher
        self._kept = [] if enrolment.in_one_go else _kept_so_far(enrolment)
        # Another subject's picture isn't refused here: the duplicate check has to see it.
        used = UsedImage.objects.filter(subject=enrolment.subject_id)
        self._used = set() if enrolment.replaces else set(used.values_list("digest", flat=True))
        self._enrolled: dict[str, list[Template]] = {}

    def judge(self, take: Take, measurement: Measurement) -> None:
        """Save a measurement and the verdict on it."""
        measurement.save()
        try:
            if measurement.stored is None:
                raise Refused(measurement.scan.problem, measurement.scan.advice)
            self.keep(take, measurement.stored)
        except Refused as refusal:
            take.verdict, take.problem, take.advice = Verdict.REFUSED, refusal.code, refusal.message
        take.save(force_update=True)

    def keep(self, take: Take, new: StoredTemplate) -> None:
        """Accept or flag a take without saving it, or refuse."""
        take.side, kept = new.side, [old for _, old in self._kept]
        side = self._enrolment.expected_side or (kept[0].side if kept else new.side)
        if new.side != side:
            raise Refused("wrong_side", f"This is a {new.side} hand. Place the {side} hand.")
        if new.scan.digest in self._used | {old.scan.digest for old in kept}:
            message = "This very picture has been used already. Scan the hand again."
            raise Refused("repeated", message)

        trusted = [old.template for taken, old in self._kept if taken.verdict == Verdict.ACCEPTED]
        trusted += self._enrolled_templates(side)
        take.score = self._matcher.score(new.template, trusted) if trusted else None

        take.verdict = Verdict.ACCEPTED
        if matches_badly(take.score):
            if not self._enrolment.keeps_poor_matches:
                raise Refused(
                    "different_hand",
                    "This doesn't look like the hand in the subject's other scans. Check who it "
                    "is, and scan again. If an earlier scan is the wrong one, undo that.",
                )
            take.verdict, take.problem = Verdict.FLAGGED, "poor_match"
            take.advice = "This matches the subject's other scans badly. It is kept, and flagged."
        elif any(_lay_still(old, new) for old in kept):
            take.problem = "not_lifted"
            take.advice = "The hand hasn't moved since an earlier scan. Lift it between scans."
        self._kept.append((take, new))

    def _enrolled_templates(self, side: str) -> list[Template]:
        if side not in self._enrolled:
            hands = EnrolledHand.objects.filter(subject=self._enrolment.subject_id, side=side)
            hand = None if self._enrolment.replaces else hands.first()
            if hand and hand.version != current_version():
                raise Refused(
                    "rebuilding",
                    "This hand's earlier scans can't be compared until they are rebuilt after an "
                    "upgrade. Wait, or have an administrator enrol it afresh.",
                )
            self._enrolled[side] = templates_of([hand.pk])[hand.pk] if hand else []
        return self._enrolled[side]


def _kept_so_far(enrolment: Enrolment) -> list[tuple[Take, StoredTemplate]]:
    takes = enrolment.kept_takes().filter(scan__measured__isnull=False)
    return [(t, t.scan.measured) for t in takes.select_related("scan__measured") if t.scan]


def matches_badly(score: float | None) -> bool:
    """A hand's first scan has no score."""
    return score is not None and score < SAME_HAND


def reconsider(takes: QuerySet[Take], trusted: Sequence[Template], matcher: Matcher) -> None:
    """Judge flagged takes again, when what they were compared with was another person's hand."""
    trusted = list(trusted)
    flagged = StoredTemplate.objects.filter(scan__take__in=takes.filter(verdict=Verdict.FLAGGED))
    for stored in flagged.filter(version=EXTRACTOR_VERSION).order_by("scan__take"):
        score = matcher.score(stored.template, trusted) if trusted else None
        if not matches_badly(score):
            trusted.append(stored.template)
            Sample.objects.filter(scan=stored.pk).update(flagged=False)
            Take.objects.filter(scan=stored.pk).update(
                verdict=Verdict.ACCEPTED, score=score, problem="", advice=""
            )


def _lay_still(old: StoredTemplate, new: StoredTemplate) -> bool:
    a, b = old.outline, new.outline
    return a["size"] == b["size"] and was_not_lifted(a["points"], b["points"], a["size"])


def most_typical_first(measurements: Sequence[Measurement], matcher: Matcher) -> list[Measurement]:
    """Order scans that came together so that the odd one out is refused, not all the others."""
    templates = {at: m.stored.template for at, m in enumerate(measurements) if m.stored}
    if len(templates) < 2:
        return list(measurements)
    first, *others = templates.values()
    # As a rule the first agrees with all the rest, and no other pair need be scored.
    if matcher.scores(first, [[other] for other in others]).min() >= 2 * SAME_HAND:
        return list(measurements)
    scores = matcher.pair_scores([first, *others])
    np.fill_diagonal(scores, 0)
    # Capped, so that one pair of nearly identical scans doesn't outvote the majority.
    agreement = dict(zip(templates, np.minimum(scores, 2 * SAME_HAND).sum(axis=1), strict=True))
    order = sorted(range(len(measurements)), key=lambda at: -agreement.get(at, -1))
    return [measurements[at] for at in order]

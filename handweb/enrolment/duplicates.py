"""Whether a hand is already enrolled under another subject."""

from collections.abc import Sequence
from statistics import median

from django.db.models import Q

from biometrics.matching import Template, identification_threshold
from biometrics.matching.matcher import Matcher
from handweb.enrolment.models import Conflict, Enrolment
from handweb.gallery.index import Hit, changed_since, compare, search
from handweb.gallery.models import EnrolledHand

# The gallery is searched with one scan. Hands that score this much are compared with all of them.
WORTH_A_LOOK = 15.0


class DuplicateCheck:
    """Searches when it is made, outside any transaction. `conflicts` is for the one that enrols."""

    def __init__(
        self, templates: Sequence[Template], matcher: Matcher, *, briefly: bool = False
    ) -> None:
        self._templates, self._matcher = templates, matcher
        self._found = search(templates[0], matcher, briefly=briefly)
        self.is_complete = self._found.is_complete

    def conflicts(self, enrolment: Enrolment) -> list[Conflict]:
        # Another desk may have enrolled this hand, or erased its owner, since the search.
        changed = changed_since(self._found.revision)
        hits = [hit for hit in self._found.hits if hit.hand_id not in changed]
        newer = EnrolledHand.objects.filter(pk__in=changed)
        hits += compare(self._templates[0], self._matcher, newer) if changed else []
        # Not the site's own threshold: a strict one must not make duplicates harder to find.
        threshold = identification_threshold(self._found.gallery_size)
        return [
            Conflict(enrolment=enrolment, other_id=hit.subject_id, score=score, threshold=threshold)
            for hit in hits
            if hit.score >= WORTH_A_LOOK
            and hit.subject_id != enrolment.subject_id
            and (score := self._typical_score(hit)) >= threshold
            and not _known_to_differ(enrolment, hit)
        ]

    def _typical_score(self, hit: Hit) -> float:
        # The best of several scans would hold more strangers than the threshold promises.
        return median(self._matcher.score(probe, hit.samples) for probe in self._templates)


def _known_to_differ(enrolment: Enrolment, hit: Hit) -> bool:
    one, other = enrolment.subject_id, hit.subject_id
    pair = Q(enrolment__subject=one, other=other) | Q(enrolment__subject=other, other=one)
    return Conflict.objects.filter(pair, dismissed=True).exists()

"""The field at which an operator says who is next."""

from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest

from handweb.gallery.models import EnrolledHand
from handweb.subjects.models import Subject

SHOWN = 8


@dataclass(frozen=True)
class Found:
    words: str
    exact: Subject | None
    """Whose code the words are."""
    subjects: list[Subject]
    """Those who match the words, or the suggestions if nothing was typed."""


def find_subjects(request: HttpRequest, suggestions: QuerySet[Subject]) -> Found:
    words = request.GET.get("q", "").strip()[:200]
    if words and (exact := Subject.objects.with_code(words).first()):
        return Found(words, exact, [])
    subjects = Subject.objects.matching(words) if words else suggestions
    return Found(words, None, list(subjects.annotate(is_enrolled=enrolled())[:SHOWN]))


def enrolled() -> Exists:
    return Exists(EnrolledHand.objects.filter(subject=OuterRef("pk")))

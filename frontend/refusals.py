"""Between a form's errors and a rule's refusals."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.forms import BaseForm
from django_filters import FilterSet

from handweb.errors import Refused


@contextmanager
def refusal_shown_on(form: BaseForm) -> Iterator[None]:
    """Make a refusal the form's error. Left to rise, it would lose what was typed."""
    try:
        yield
    except Refused as refusal:
        form.add_error(None, refusal.message)


def require_valid(form: BaseForm) -> dict[str, Any]:
    """For forms so small that a message on their page serves, with nothing to type again."""
    if not form.is_valid():
        problems = (f"{field.label}: {error}" for field in form for error in field.errors)
        raise Refused("invalid", " ".join(problems), HTTPStatus.BAD_REQUEST)
    return form.cleaned_data


def filtered(rows: FilterSet) -> QuerySet[Any]:
    """The rows, or a refusal. By itself a FilterSet skips a bad value, and so lets more through."""
    require_valid(rows.form)
    return rows.qs

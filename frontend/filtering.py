"""Acting on what a filter lets through."""

from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.forms import BaseForm
from django_filters import FilterSet

from handweb.errors import Refused


def filtered(rows: FilterSet) -> QuerySet[Any]:
    """The rows, or a refusal. By itself a FilterSet skips a bad value, and so lets more through."""
    if not rows.form.is_valid():
        raise Refused("invalid", problems_in(rows.form), HTTPStatus.BAD_REQUEST)
    return rows.qs


def problems_in(form: BaseForm) -> str:
    return " ".join(f"{field.label}: {error}" for field in form for error in field.errors)

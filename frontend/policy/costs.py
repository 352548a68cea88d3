"""Showing what a threshold costs while it is being typed."""

from contextlib import suppress
from typing import Any

from django import forms

from frontend.request import Request
from handweb.policy.models import THRESHOLD_RANGE
from handweb.recognition.costs import Costs
from handweb.subjects.models import Subject

PREVIEWING = {
    "hx-get": "",
    "hx-trigger": "input changed delay:200ms",
    "hx-target": "#costs",
    "hx-select": "#costs > *",
}
"""The attributes by which the threshold's input asks its own page for policy/costs.html."""


def cost_context(request: Request, threshold: float, subject: Subject | None) -> dict[str, Any]:
    """The costs of the threshold that was typed, or of this one if that is none."""
    typed = (request.POST or request.GET).get("threshold")
    with suppress(forms.ValidationError):
        threshold = forms.FloatField(validators=THRESHOLD_RANGE).clean(typed)
    costs = Costs(subject)
    return {
        "cost": costs.of(threshold),
        "costs": costs.around(threshold),
        "measured_up_to": costs.measured_up_to,
    }

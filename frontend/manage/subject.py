"""An administrator's changes to one subject."""

from copy import copy
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.forms import ModelForm
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from frontend.access import allow
from frontend.manage.forms import DetailsForm, StatusForm, ThresholdForm
from frontend.policy.costs import cost_context
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.policy.models import Policy
from handweb.subjects.models import Subject
from handweb.subjects.register import update_subject


@allow(Action.MANAGE_SUBJECTS)
def edit(request: Request, pk: UUID) -> HttpResponse:
    subject = get_object_or_404(Subject, pk=pk)
    return _change(request, subject, DetailsForm, "manage/change.html", {"title": "Edit details"})


@allow(Action.MANAGE_SUBJECTS)
def status(request: Request, pk: UUID) -> HttpResponse:
    subject = get_object_or_404(Subject, pk=pk)
    return _change(request, subject, StatusForm, "manage/change.html", {"title": "Change status"})


@allow(Action.MANAGE_SUBJECTS)
def threshold(request: Request, pk: UUID) -> HttpResponse:
    subject = get_object_or_404(Subject, pk=pk)
    usual = Policy.current().threshold
    context = cost_context(request, subject.threshold or usual, subject) | {"usual": usual}
    if request.htmx:
        return render(request, "policy/costs.html", context)
    return _change(request, subject, ThresholdForm, "manage/threshold.html", context)


def _change(
    request: Request,
    subject: Subject,
    kind: type[ModelForm],
    template: str,
    context: dict[str, Any],
) -> HttpResponse:
    # A form writes what was typed into its instance, even if it isn't valid.
    form = kind(request.POST if request.method == "POST" else None, instance=copy(subject))
    if form.is_valid():
        with refusal_shown_on(form):
            update_subject(subject, request.user.actor, **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("subjects:detail", subject.pk)
    return render(request, template, context | {"form": form, "subject": subject})

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.evaluations.forms import DatasetForm, RetentionForm
from frontend.paging import paginate
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.evaluations.datasets import erase_dataset, register_dataset, set_retention, view_labels
from handweb.evaluations.models import Dataset


@allow(Action.EVALUATE)
def index(request: Request) -> HttpResponse:
    page = paginate(request, Dataset.objects.usable())
    return render(request, "evaluations/datasets.html", {"page": page})


@allow(Action.MANAGE_SITE)
def new(request: Request) -> HttpResponse:
    form = DatasetForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusal_shown_on(form):
            dataset = register_dataset(actor=request.user.actor, **form.cleaned_data)
            return redirect("evaluations:dataset", dataset.pk)
    context = {"form": form, "most_bytes": settings.MAX_REQUEST_BYTES}
    return render(request, "evaluations/new_dataset.html", context)


@allow(Action.MANAGE_SITE)
def detail(request: Request, pk: int) -> HttpResponse:
    dataset = get_object_or_404(Dataset.objects.usable(), pk=pk)
    form = RetentionForm(request.POST or None, initial={"keep_until": dataset.keep_until})
    if form.is_valid():
        with refusal_shown_on(form):
            set_retention(dataset, actor=request.user.actor, **form.cleaned_data)
            messages.success(request, "The date was changed.")
            return redirect("evaluations:dataset", pk)
    reading = view_labels(dataset, request.user.actor)
    page = paginate(request, reading.labels)
    context = {"dataset": dataset, "form": form, "page": page, "missing": reading.missing}
    return render(request, "evaluations/dataset.html", context)


@allow(Action.MANAGE_SITE)
@require_POST
def erase(request: Request, pk: int) -> HttpResponse:
    erase_dataset(get_object_or_404(Dataset, pk=pk), request.user.actor)
    messages.success(request, "The data set was erased.")
    return redirect("evaluations:datasets")

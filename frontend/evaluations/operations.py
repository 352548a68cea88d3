from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from frontend.access import allow
from frontend.evaluations.forms import PeriodForm
from frontend.paging import paginate
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.evaluations.models import OperationsReport
from handweb.evaluations.operations import report_operations
from handweb.evaluations.operations_layout import document, download


@allow(Action.EVALUATE)
def index(request: Request) -> HttpResponse:
    form = PeriodForm(request.POST or None)
    if form.is_valid():
        with refusal_shown_on(form):
            report = report_operations(actor=request.user.actor, **form.cleaned_data)
            return redirect("evaluations:operations_report", report.pk)
    page = paginate(request, OperationsReport.objects.all())
    return render(request, "evaluations/operations.html", {"form": form, "page": page})


@allow(Action.EVALUATE)
def detail(request: Request, pk: int) -> HttpResponse:
    report = get_object_or_404(OperationsReport, pk=pk)
    context = {"report": report, "document": document(report)}
    return render(request, "evaluations/operations_report.html", context)


@allow(Action.EVALUATE)
def export(request: Request, pk: str, kind: str) -> StreamingHttpResponse:
    return download(get_object_or_404(OperationsReport, pk=pk), kind, request.user.actor)

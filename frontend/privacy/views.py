from contextlib import suppress
from uuid import UUID

import django_filters as filters
from django import forms
from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.paging import paginate
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.accounts.staff import actor_names
from handweb.jobs.models import Job, Queue
from handweb.jobs.queue import enqueue_once
from handweb.policy.models import Policy
from handweb.privacy.copies import export_subject
from handweb.privacy.erasure import erase_subject
from handweb.privacy.models import Receipt
from handweb.privacy.retention import FORGOTTEN_AFTER
from handweb.subjects.consent import WORDING, current_notice, has_own_notice, publish_notice
from handweb.subjects.models import Consent, Notice, Subject

RECEIPTS_SHOWN = 5


class NoticeForm(forms.ModelForm):
    class Meta:
        model = Notice
        fields = WORDING
        widgets = {"purpose": forms.Textarea({"rows": 4})}


class ReceiptFilter(filters.FilterSet):
    id = filters.UUIDFilter(label="Receipt or subject id", method="with_id")
    reason = filters.ChoiceFilter(choices=Receipt.Reason.choices, empty_label="Any")

    def with_id(self, receipts: QuerySet[Receipt], _: str, wanted: UUID) -> QuerySet[Receipt]:
        return receipts.filter(Q(pk=wanted) | Q(subject=wanted))


@allow(Action.AUDIT)
def index(request: Request) -> HttpResponse:
    notice = current_notice()
    signed = dict(Consent.objects.order_by().values_list("notice").annotate(Count("notice")))
    deleting = Job.objects.filter(queue=Queue.LONG, kind__in=["erase_subjects", "apply_retention"])
    context = {
        "notice": notice,
        "is_own": has_own_notice(),
        "versions": [(each, signed.get(each.pk, 0)) for each in Notice.objects.all()],
        "policy": Policy.current(),
        "forgotten_days": FORGOTTEN_AFTER.days,
        "job": deleting.filter(state__in=Job.ACTIVE).last() or deleting.first(),
        "receipts": Receipt.objects.all()[:RECEIPTS_SHOWN],
    }
    return render(request, "privacy/index.html", context)


@allow(Action.ERASE)
@require_POST
def apply_retention(request: Request) -> HttpResponse:
    enqueue_once("apply_retention", actor=request.user.actor)
    return redirect("privacy:index")


@allow(Action.USE_SITE)
def notice(request: Request, version: int | None = None) -> HttpResponse:
    current = current_notice()
    shown = current if version is None else get_object_or_404(Notice, version=version)
    context: dict[str, object] = {"notice": shown, "is_current": shown == current}
    if request.user.can(Action.VIEW_SUBJECTS):
        with suppress(ValueError):
            context["subject"] = Subject.objects.filter(
                pk=UUID(request.GET.get("subject", ""))
            ).first()
    return render(request, "privacy/notice.html", context)


@allow(Action.MANAGE_SITE)
def publish(request: Request) -> HttpResponse:
    current = current_notice()
    kept = WORDING if has_own_notice() else ["purpose", "term_months"]
    initial = {name: getattr(current, name) for name in kept}
    form = NoticeForm(request.POST if request.method == "POST" else None, initial=initial)
    if form.is_valid():
        if form.has_changed():
            published = publish_notice(request.user.actor, **form.cleaned_data)
            messages.success(request, f"Version {published.version} is published.")
        return redirect("privacy:notice")
    return render(request, "privacy/publish.html", {"form": form, "notice": current})


@allow(Action.AUDIT)
def receipts(request: Request) -> HttpResponse:
    found = ReceiptFilter(request.GET, Receipt.objects.all())
    page = paginate(request, found.qs if found.is_valid() else [])
    return render(request, "privacy/receipts.html", {"form": found.form, "receipts": page})


@allow(Action.AUDIT)
def receipt(request: Request, pk: UUID) -> HttpResponse:
    receipt = get_object_or_404(Receipt, pk=pk)
    context = {
        "receipt": receipt,
        "by": actor_names().get(receipt.actor),
        "notice": current_notice(),
    }
    return render(request, "privacy/receipt.html", context)


@allow(Action.MANAGE_SUBJECTS)
def consents(request: Request, pk: UUID) -> HttpResponse:
    subject, names = get_object_or_404(Subject, pk=pk), actor_names()
    rows = [(c, names.get(c.recorded_by)) for c in subject.consents.select_related("notice")]
    return render(request, "privacy/consents.html", {"subject": subject, "rows": rows})


@allow(Action.MANAGE_SUBJECTS)
def export(request: Request, pk: UUID) -> StreamingHttpResponse:
    return export_subject(get_object_or_404(Subject, pk=pk), request.user.actor)


@allow(Action.ERASE)
def erase(request: Request, pk: UUID, reason: Receipt.Reason) -> HttpResponse:
    subject = get_object_or_404(Subject, pk=pk)
    if request.method == "POST":
        return redirect("privacy:receipt", erase_subject(subject, request.user.actor, reason).pk)
    context = {"subject": subject, "withdraws": reason == Receipt.Reason.WITHDRAWAL}
    return render(request, "privacy/erase.html", context)

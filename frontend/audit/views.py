from django import forms
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect, render

from frontend.access import allow
from frontend.paging import paginate
from frontend.refusals import filtered
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.accounts.staff import actor_names
from handweb.audit.models import Entry, Verification
from handweb.audit.reading import EntryFilter, actions_in_use, export_log
from handweb.audit.verifying import export_checker, export_checkpoint, start_verification
from handweb.subjects.models import Subject

VERIFICATIONS_SHOWN = 20


@allow(Action.AUDIT)
def index(request: Request) -> HttpResponse:
    entries, names = EntryFilter(request.GET, Entry.objects.all()), actor_names()
    _offer_choices(entries.form, names)
    page = paginate(request, entries.qs if entries.is_valid() else [])
    mentioned = {entry.subject for entry in page} if request.user.can(Action.VIEW_SUBJECTS) else ()
    codes = dict(Subject.objects.filter(pk__in=mentioned).values_list("pk", "code"))
    rows = [
        (entry, names.get(entry.actor, entry.actor), codes.get(entry.subject)) for entry in page
    ]
    return render(request, "audit/index.html", {"form": entries.form, "page": page, "rows": rows})


def _offer_choices(form: forms.Form, names: dict[str, str]) -> None:
    fields, anything = form.fields, ("", "Any")
    fields["action"].widget = forms.Select(choices=[anything, *((a, a) for a in actions_in_use())])
    fields["actor"].widget = forms.Select(choices=[anything, *names.items()])
    for day in ("first_day", "last_day"):
        fields[day].widget = forms.DateInput({"type": "date"})
    for field in fields.values():
        field.help_text = ""


@allow(Action.AUDIT)
def export(request: Request) -> StreamingHttpResponse:
    return export_log(filtered(EntryFilter(request.GET, Entry.objects.all())), request.user.actor)


@allow(Action.AUDIT)
def verifications(request: Request) -> HttpResponse:
    if request.method == "POST":
        file = request.FILES.get("checkpoint")
        start_verification(request.user.actor, file.read() if file else None)
        return redirect("audit:verifications")
    names = actor_names()
    latest = Verification.objects.select_related("job")[:VERIFICATIONS_SHOWN]
    rows = [(verification, names.get(verification.actor)) for verification in latest]
    return render(request, "audit/verifications.html", {"rows": rows})


@allow(Action.AUDIT)
def checkpoint(request: Request) -> StreamingHttpResponse:
    return export_checkpoint(request.user.actor)


@allow(Action.AUDIT)
def checker(request: Request) -> StreamingHttpResponse:
    return export_checker()

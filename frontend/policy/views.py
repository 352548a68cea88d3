from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import urlencode

from frontend.access import allow
from frontend.policy.costs import PREVIEWING, cost_context
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.accounts.staff import actor_names
from handweb.policy.models import EDITABLE, Policy, PolicyChange
from handweb.privacy.retention import change_settings, losses

CHANGES_SHOWN = 8


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Policy
        fields = EDITABLE
        widgets = {"threshold": forms.NumberInput(PREVIEWING)}


@allow(Action.MANAGE_SITE)
def edit(request: Request) -> HttpResponse:
    policy = Policy.current()
    context = cost_context(request, policy.threshold, None)
    if request.htmx:
        return render(request, "policy/costs.html", context)
    form = SettingsForm(request.POST if request.method == "POST" else None, instance=policy)
    if form.is_valid():
        # A confirmation holds for the settings whose loss was shown, not for any typed since.
        context["asked"] = asked = urlencode(form.cleaned_data)
        context["lost"] = lost = " and ".join(losses(**form.cleaned_data))
        if not lost or request.POST.get("confirm") == asked:
            change_settings(request.user.actor, bool(lost), **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("privacy:index" if lost else "policy:edit")
    names, labels = actor_names(), {field.name: field.label for field in form}
    context["changes"] = [
        (change, labels.get(change.setting, "Deciding method"), names.get(change.actor))
        for change in PolicyChange.objects.all()[:CHANGES_SHOWN]
    ]
    return render(request, "policy/edit.html", context | {"form": form, "policy": policy})

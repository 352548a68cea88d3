from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.paging import paginate
from frontend.request import Request
from handweb.accounts.keys import CALLS_PER_MINUTE, DEVICE_CALLS_PER_MINUTE, create_key, revoke_key
from handweb.accounts.models import ApiKey
from handweb.accounts.roles import Action, Role


class KeyForm(forms.ModelForm):
    role = forms.ChoiceField(
        choices=Role.choices,
        initial=Role.DEVICE,
        help_text="A device can only verify and identify, and is told no scores.",
    )

    class Meta:
        model = ApiKey
        fields = ["name", "role", "calls_per_minute"]
        labels = {"name": "What it is for"}
        help_texts = {
            "calls_per_minute": f"If empty, {DEVICE_CALLS_PER_MINUTE} for a device, "
            f"otherwise {CALLS_PER_MINUTE:,}."
        }

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.fields["calls_per_minute"].required = False


@allow(Action.MANAGE_SITE)
def index(request: Request) -> HttpResponse:
    form, secret = KeyForm(request.POST if request.method == "POST" else None), None
    if form.is_valid():
        _, secret = create_key(actor=request.user.actor, **form.cleaned_data)
        form = KeyForm()
    keys = ApiKey.objects.order_by(F("revoked_at").desc(nulls_first=True), "-created_at")
    context = {"form": form, "secret": secret, "page": paginate(request, keys)}
    return render(request, "staff/keys.html", context)


@allow(Action.MANAGE_SITE)
@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    revoke_key(key := get_object_or_404(ApiKey, pk=pk), request.user.actor)
    messages.success(request, f"The key “{key}” no longer works.")
    return redirect("staff:keys")

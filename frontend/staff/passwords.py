from typing import Any

from django.contrib import messages
from django.contrib.auth import forms, update_session_auth_hash
from django.contrib.auth.views import PasswordResetConfirmView
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from frontend.access import allow
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.accounts.staff import set_password


class ChooseForm(forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        first, again = self.fields["new_password1"], self.fields["new_password2"]
        first.help_text = "At least 8 characters, and not a common password."
        again.label, again.help_text = "New password again", ""

    def save(self, commit: bool = True) -> Any:
        set_password(self.user, self.cleaned_data["new_password1"])
        return self.user


class ChangeForm(ChooseForm, forms.PasswordChangeForm):
    pass


@allow(Action.USE_SITE)
def change(request: Request) -> HttpResponse:
    form = ChangeForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed. You are signed out everywhere else.")
        return redirect("home:index")
    return render(request, "staff/password.html", {"form": form})


class Choose(PasswordResetConfirmView):
    form_class = ChooseForm
    template_name = "staff/choose_password.html"
    success_url = reverse_lazy("signin:login")

    def form_valid(self, form: ChooseForm) -> HttpResponse:
        messages.success(self.request, f"Your password is set. Sign in as {form.user}.")
        return super().form_valid(form)

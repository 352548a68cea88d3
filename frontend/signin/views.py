from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from frontend.access import public
from frontend.request import next_url
from frontend.signin.forms import FirstAdministratorForm, SignInForm
from handweb.accounts.models import User
from handweb.accounts.roles import Role
from handweb.accounts.setup import create_first_administrator, is_setup_token
from handweb.demo.cast import demo_user

DEMO_ROLES = {
    Role.ADMIN: "Sees everything. Manages subjects, staff and settings.",
    Role.OPERATOR: "Enrols, verifies and identifies people.",
    Role.AUDITOR: "Measures accuracy and checks the log. Sees no hands.",
}


class SignIn(LoginView):
    template_name = "signin/login.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(
            demo_roles=settings.DEMO and DEMO_ROLES.items(),
            is_new=not settings.DEMO and not User.objects.exists(),
            **context,
        )


@public
@require_POST
def enter_demo(request: HttpRequest) -> HttpResponse:
    role = request.POST.get("role", "")
    if not settings.DEMO or role not in DEMO_ROLES:
        raise Http404
    return _enter(request, demo_user(role))


@public
def setup(request: HttpRequest, token: str) -> HttpResponse:
    if not is_setup_token(token):
        messages.info(request, "That link has been used, or is not this site's.")
        return redirect("signin:login")
    form = FirstAdministratorForm(request.POST or None)
    if form.is_valid():
        create_first_administrator(token, user := form.save(commit=False))
        return _enter(request, user)
    return render(request, "signin/setup.html", {"form": form})


def _enter(request: HttpRequest, user: User) -> HttpResponse:
    auth.login(request, user, "django.contrib.auth.backends.ModelBackend")
    return redirect(next_url(request) or settings.LOGIN_REDIRECT_URL)

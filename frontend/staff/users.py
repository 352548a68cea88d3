from django import forms
from django.contrib import messages
from django.contrib.auth.forms import UsernameField
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.refusals import refusal_shown_on
from frontend.request import Request
from handweb.accounts import staff
from handweb.accounts.models import User
from handweb.accounts.roles import Action, Role


class NewUserForm(forms.Form):
    username = UsernameField(
        label="User name",
        max_length=150,
        validators=[User.username_validator],
        widget=forms.TextInput({"autofocus": True}),
    )
    first_name = forms.CharField(max_length=150, required=False)
    last_name = forms.CharField(max_length=150, required=False)
    role = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=Role.OPERATOR,
        choices=[
            (Role.OPERATOR, "Operator: registers, enrols, verifies and identifies people"),
            (
                Role.AUDITOR,
                "Auditor: evaluates and reads the log; sees no subject's name or hand",
            ),
            (Role.ADMIN, "Administrator: all of that, and staff, settings and erasure"),
        ],
    )


class UserForm(NewUserForm):
    is_active = forms.BooleanField(
        label="Can sign in",
        required=False,
        help_text="Untick it when someone leaves. The account stays, for the audit log.",
    )


@allow(Action.MANAGE_SITE)
def index(request: Request) -> HttpResponse:
    users = User.objects.order_by("-is_active", "username")
    return render(request, "staff/index.html", {"users": users, "locked": staff.locked_usernames()})


@allow(Action.MANAGE_SITE)
def new(request: Request) -> HttpResponse:
    form = NewUserForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_shown_on(form):
            user = staff.add_user(request.user.actor, **form.cleaned_data)
            return _show_link(request, user, staff.password_path(user))
    return render(request, "staff/user.html", {"form": form})


@allow(Action.MANAGE_SITE)
def edit(request: Request, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk)
    form = UserForm(request.POST if request.method == "POST" else None, initial=vars(member))
    if form.is_valid():
        with refusal_shown_on(form):
            staff.change_user(member, request.user.actor, **form.cleaned_data)
            messages.success(request, "Saved.")
            # They may just have given up the right to see the list.
            return redirect("home:index" if member == request.user else "staff:index")
    return render(request, "staff/user.html", {"form": form, "member": member})


@allow(Action.MANAGE_SITE)
@require_POST
def reset(request: Request, pk: int) -> HttpResponse:
    member = get_object_or_404(User, pk=pk)
    if member == request.user:
        return redirect("staff:password")
    return _show_link(request, member, staff.reset_password(member, request.user.actor))


def _show_link(request: Request, member: User, path: str) -> HttpResponse:
    """In the answer itself: after a redirect, the link would have to be stored somewhere."""
    context = {"member": member, "secret": request.build_absolute_uri(path)}
    return render(request, "staff/link.html", context)


@allow(Action.MANAGE_SITE)
@require_POST
def unlock(request: Request, pk: int) -> HttpResponse:
    staff.clear_sign_in_lockout(member := get_object_or_404(User, pk=pk), request.user.actor)
    messages.success(request, f"{member} can sign in again.")
    return redirect("staff:index")

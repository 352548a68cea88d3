from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from frontend.access import allow
from frontend.manage.forms import GroupForm
from frontend.paging import paginate
from frontend.refusals import require_valid
from frontend.request import Request
from handweb.accounts.roles import Action
from handweb.subjects.groups import delete_group, name_group
from handweb.subjects.models import Group


@allow(Action.MANAGE_SUBJECTS)
def index(request: Request) -> HttpResponse:
    groups = Group.objects.annotate(members=Count("subjects__pk")).order_by("name")
    context = {"page": paginate(request, groups), "form": GroupForm()}
    return render(request, "manage/groups.html", context)


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def save(request: Request, pk: int | None = None) -> HttpResponse:
    group = Group() if pk is None else get_object_or_404(Group, pk=pk)
    name_group(group, require_valid(GroupForm(request.POST))["name"], request.user.actor)
    messages.success(request, f"Saved the group {group}.")
    return redirect("manage:groups")


@allow(Action.MANAGE_SUBJECTS)
@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    delete_group(group := get_object_or_404(Group, pk=pk), request.user.actor)
    messages.success(request, f"Deleted the group {group}.")
    return redirect("manage:groups")

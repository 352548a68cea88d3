"""Groups, to which an identification can be limited."""

from django.db.models import ProtectedError

from handweb.audit.log import record
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.subjects.models import Group
from handweb.subjects.search import folded


def name_group(group: Group, name: str, actor: str) -> Group:
    """Save a new group, or rename one."""
    with exclusive():
        others = Group.objects.exclude(pk=group.pk).values_list("name", flat=True)
        if folded(name) in map(folded, others):
            raise Refused("name_taken", "Another group already has this name.")
        action = "group.renamed" if group.pk else "group.created"
        group.name = name
        group.save()
        record(actor, action, group=group.pk)
    return group


def delete_group(group: Group, actor: str) -> None:
    """Its members stay."""
    with exclusive():
        record(actor, "group.deleted", group=group.pk)
        try:
            group.delete()
        except ProtectedError as error:
            user = next(iter(error.protected_objects))
            raise Refused("in_use", f"“{user}” still needs this group.") from None

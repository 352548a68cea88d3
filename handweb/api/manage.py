from http import HTTPStatus
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes
from handweb.api.fields import group_field
from handweb.api.jobs import JobSerializer
from handweb.errors import Refused
from handweb.operations.attention import COUNTED_UP_TO, concerns_of
from handweb.operations.subject_list import FORMATS, SubjectFilter, export_subjects
from handweb.privacy.erasure import start_erasing
from handweb.subjects.bulk import Change, change_subjects
from handweb.subjects.groups import delete_group, name_group
from handweb.subjects.models import Group, Subject

MAX_CODES = 10_000


class GroupSerializer(serializers.ModelSerializer):
    # Declared, so that a name in use is the rule's 409 and not this serializer's 400.
    name = serializers.CharField(max_length=100)

    class Meta:
        model = Group
        fields = ["id", "name"]


class Groups(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Groups of subjects. An identification can be limited to one."""

    requires = {
        "list": Action.VIEW_SUBJECTS,
        "retrieve": Action.VIEW_SUBJECTS,
        "*": Action.MANAGE_SUBJECTS,
    }
    queryset = Group.objects.all()
    serializer_class = GroupSerializer

    def create(self, request: Request) -> Response:
        """Create a group."""
        group = name_group(Group(), self.valid(GroupSerializer)["name"], self.actor)
        return self.answer(group, HTTPStatus.CREATED)

    def update(self, request: Request, pk: str) -> Response:
        """Rename a group."""
        group, name = self.get_object(), self.valid(GroupSerializer)["name"]
        return self.answer(name_group(group, name, self.actor))

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete a group. Its members stay."""
        delete_group(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)


class ChosenSubjectsSerializer(serializers.Serializer):
    subjects = serializers.ListField(
        child=serializers.CharField(max_length=64),
        min_length=1,
        max_length=MAX_CODES,
        help_text="Their codes. If one is unknown, nothing is done.",
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        codes = set(data["subjects"])
        chosen = Subject.objects.with_codes(codes)
        known = {code.lower() for code in chosen.values_list("code", flat=True)}
        if unknown := [code for code in codes if code.lower() not in known]:
            message = f"No subject has the code {min(unknown)}."
            raise Refused("not_found", message, HTTPStatus.NOT_FOUND)
        return data | {"subjects": chosen}


class BulkChangeSerializer(ChosenSubjectsSerializer):
    change = serializers.ChoiceField(Change.choices)
    group = group_field()


class ChangedSerializer(serializers.Serializer):
    changed = serializers.IntegerField(help_text="Without those who were so already.")


class SubjectList(Calls):
    requires = {"*": Action.MANAGE_SUBJECTS, "erase": Action.ERASE}
    queryset = Subject.objects.all()
    filterset_class = SubjectFilter

    @extend_schema(request=BulkChangeSerializer, responses=ChangedSerializer)
    @action(["POST"], detail=False)
    def change(self, request: Request) -> Response:
        """Suspend or reinstate many subjects, or change their membership of a group."""
        changed = change_subjects(actor=self.actor, **self.valid(BulkChangeSerializer))
        return Response({"changed": changed})

    @extend_schema(request=ChosenSubjectsSerializer, responses={202: JobSerializer})
    @action(["POST"], detail=False, serializer_class=JobSerializer)
    def erase(self, request: Request) -> Response:
        """Erase many subjects for good, in a job. Each gets a receipt."""
        job = start_erasing(self.valid(ChosenSubjectsSerializer)["subjects"], self.actor)
        return self.answer(job, HTTPStatus.ACCEPTED)

    @extend_schema(
        parameters=[OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=FORMATS)],
        responses={(200, "*/*"): OpenApiTypes.BINARY},
        filters=True,
    )
    @action(["GET"], detail=False, url_path=f"export/(?P<kind>{'|'.join(FORMATS)})")
    def export(self, request: Request, kind: str) -> StreamingHttpResponse:
        """The subjects as a spreadsheet, which the import reads back."""
        return export_subjects(self.filter_queryset(self.get_queryset()), kind, self.actor)


class ConcernSerializer(serializers.Serializer):
    kind = serializers.CharField(
        help_text="About subjects, it is also a `condition` of their list."
    )
    title = serializers.CharField()
    advice = serializers.CharField()
    count = serializers.IntegerField(allow_null=True, help_text=f"It stops at {COUNTED_UP_TO}.")
    subjects = serializers.SerializerMethodField(help_text="The first few.")

    def get_subjects(self, concern: Any) -> list[str]:
        return [subject.code for subject in concern.subjects]


class Attention(Calls):
    requires = {"*": Action.USE_SITE}
    serializer_class = ConcernSerializer
    pagination_class = None
    filter_backends = []

    def list(self, request: Request) -> Response:
        """What needs the attention of this key's role, as on the home page."""
        return Response(ConcernSerializer(concerns_of(self.key), many=True).data)


urlpatterns = routes(groups=Groups, subject_list=SubjectList, attention=Attention)

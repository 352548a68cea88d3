from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import WAIT_SECONDS, Calls, routes
from handweb.api.fields import dpi_field, image_field
from handweb.imports.folders import receive_folder
from handweb.imports.models import File, Import, Outcome, Person
from handweb.imports.receiving import receive_archive, receive_table
from handweb.imports.results import download_results, tally
from handweb.imports.rows import GROUP_LENGTH, Options
from handweb.imports.running import discard_import, imports, start_import
from handweb.jobs.queue import wait_for


class ImportTallySerializer(serializers.Serializer):
    people = serializers.DictField(child=serializers.IntegerField(), help_text="By outcome.")
    files = serializers.DictField(child=serializers.IntegerField(), help_text="By outcome.")
    pending = serializers.IntegerField(help_text="Lines whose outcome is only expected so far.")
    without_consent = serializers.IntegerField()


class ListedImportSerializer(serializers.ModelSerializer):
    name = serializers.CharField(read_only=True)
    state = serializers.ChoiceField(Import.State.choices, read_only=True)
    expires_at = serializers.DateTimeField(read_only=True)

    class Meta:
        model = Import
        fields = ["id", "name", "state", "reading", "job", "created_at", "expires_at"]


class ImportSerializer(ListedImportSerializer):
    tally = ImportTallySerializer(read_only=True)

    class Meta:
        model = Import
        fields = [*ListedImportSerializer.Meta.fields, "tally"]

    def to_representation(self, batch: Any) -> dict[str, Any]:
        batch.tally = tally(batch)
        return super().to_representation(batch)


class NewImportSerializer(serializers.Serializer):
    table = image_field(required=False, help_text="Subjects, as CSV or XLSX.")
    archive = image_field(required=False, help_text="Their images, as a ZIP archive.")
    files = serializers.ListField(
        child=image_field(), required=False, help_text="Their images, as the files of a folder."
    )
    paths = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Of `files`, within the folder."
    )
    group = serializers.CharField(max_length=GROUP_LENGTH, default="", allow_blank=True)
    consented = serializers.BooleanField(
        default=False, help_text="Everyone has signed the current notice."
    )
    allows_export = serializers.BooleanField(default=False)
    overwrites = serializers.BooleanField(
        default=False, help_text="Change the details that subjects already have."
    )
    dpi = dpi_field()

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if len(data.keys() & {"table", "archive", "files"}) != 1:
            raise serializers.ValidationError("Send one of table, archive and files.")
        return data


class ImportedPersonSerializer(serializers.ModelSerializer):
    code = serializers.CharField(source="__str__", read_only=True)
    name = serializers.CharField(read_only=True)
    message = serializers.CharField(read_only=True)

    class Meta:
        model = Person
        fields = [
            "row",
            "code",
            "name",
            "outcome",
            "pending",
            "lacks_consent",
            "problem",
            "message",
        ]


class ImportedFileSerializer(serializers.ModelSerializer):
    file = serializers.CharField(source="__str__", read_only=True)
    code = serializers.CharField(source="person", read_only=True, allow_null=True)

    class Meta:
        model = File
        fields = ["file", "code", "outcome", "pending", "problem", "message", "scan"]


class OutcomeQuerySerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(Outcome.choices, required=False)


def lines_of(serializer: type[serializers.Serializer]) -> Any:
    return extend_schema(parameters=[OutcomeQuerySerializer], responses=serializer(many=True))


class Imports(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Subjects and their scans in bulk. An import is a preview until it is started."""

    requires = {"*": Action.MANAGE_SUBJECTS}
    queryset = imports()

    def get_serializer_class(self) -> type[serializers.Serializer]:
        return ListedImportSerializer if self.action == "list" else ImportSerializer

    @extend_schema(
        request={MultiPartParser.media_type: NewImportSerializer}, responses={201: ImportSerializer}
    )
    def create(self, request: Request) -> Response:
        """Upload a table, an archive or a folder, and get its preview."""
        given = self.valid(NewImportSerializer)
        table, archive, files, paths = (
            given.pop(name, None) for name in ("table", "archive", "files", "paths")
        )
        options = Options(**given)
        if table:
            batch = receive_table(table.read(), table.name, options, self.actor)
        elif archive:
            batch = receive_archive(archive, archive.name, options, self.actor)
        else:
            batch = receive_folder(files, paths, options, self.actor)
        return self.answer(batch, HTTPStatus.CREATED, headers=self._address_of(batch))

    @extend_schema(request=None, responses={200: ImportSerializer, 202: ImportSerializer})
    @action(["POST"], detail=True)
    def start(self, request: Request, pk: str) -> Response:
        """Carry out the import, go on after a stop, or try the images that have been waiting."""
        job = start_import(self.get_object(), self.actor).job
        status = HTTPStatus.OK if job and wait_for(job, WAIT_SECONDS) else HTTPStatus.ACCEPTED
        batch = self.get_object()
        return self.answer(batch, status, headers=self._address_of(batch))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete its results and waiting images. Whoever was registered or enrolled stays."""
        discard_import(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    @lines_of(ImportedPersonSerializer)
    @action(["GET"], detail=True)
    def people(self, request: Request, pk: str) -> Response:
        """The outcome for each row."""
        return self._lines(self.get_object().people.all(), ImportedPersonSerializer)

    @lines_of(ImportedFileSerializer)
    @action(["GET"], detail=True)
    def files(self, request: Request, pk: str) -> Response:
        """The outcome for each image."""
        files = self.get_object().files.select_related("person")
        return self._lines(files, ImportedFileSerializer)

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def results(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Every outcome, as CSV."""
        return download_results(self.get_object(), self.actor)

    def _lines(self, lines: QuerySet[Any], serializer: type[serializers.Serializer]) -> Response:
        query = OutcomeQuerySerializer(data=self.request.query_params)
        query.is_valid(raise_exception=True)
        return self.page_of(lines.filter(**query.validated_data), serializer)

    def _address_of(self, batch: Import) -> dict[str, str]:
        path = reverse("api:imports-detail", args=[batch.pk])
        return {"Location": self.request.build_absolute_uri(path)}


urlpatterns = routes(imports=Imports)

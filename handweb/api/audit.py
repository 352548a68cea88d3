from http import HTTPStatus

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes
from handweb.audit.models import Entry, Verification
from handweb.audit.reading import EntryFilter, export_log
from handweb.audit.verifying import export_checker, export_checkpoint, start_verification


class EntrySerializer(serializers.ModelSerializer):
    entry = serializers.IntegerField(source="sequence")
    subject_id = serializers.UUIDField(source="subject", allow_null=True)
    details = serializers.DictField(child=serializers.CharField(allow_blank=True))

    class Meta:
        model = Entry
        fields = ["entry", "at", "actor", "action", "subject_id", "details", "hash"]


class Log(mixins.ListModelMixin, Calls):
    """The audit log, latest first."""

    requires = {"*": Action.AUDIT}
    queryset = Entry.objects.all()
    serializer_class = EntrySerializer
    filterset_class = EntryFilter

    @extend_schema(responses={(200, "text/csv"): OpenApiTypes.BINARY}, filters=True)
    @action(["GET"], detail=False)
    def export(self, request: Request) -> StreamingHttpResponse:
        """The log as CSV, oldest first, with all that is needed to recompute its hashes."""
        return export_log(self.filter_queryset(self.get_queryset()), self.actor)

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=False)
    def checkpoint(self, request: Request) -> StreamingHttpResponse:
        """The last entry's number and hash. Keep it elsewhere, to detect a cut-off tail later."""
        return export_checkpoint(self.actor)

    @extend_schema(responses={(200, "text/x-python"): OpenApiTypes.BINARY})
    @action(["GET"], detail=False)
    def checker(self, request: Request) -> StreamingHttpResponse:
        """A short Python script that checks an export without the site."""
        return export_checker()


class CheckpointSerializer(serializers.Serializer):
    checkpoint = serializers.FileField(required=False, help_text="A file exported earlier.")


class LogVerificationSerializer(serializers.ModelSerializer):
    faults = serializers.ListField(child=serializers.CharField(), help_text="The first hundred.")

    class Meta:
        model = Verification
        fields = [
            *["id", "created_at", "actor", "job", "checkpoint_entry"],
            *["intact", "entries", "fault_count", "faults"],
        ]


class Verifications(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Checks of the audit log."""

    requires = {"*": Action.AUDIT}
    queryset = Verification.objects.all()
    serializer_class = LogVerificationSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=CheckpointSerializer, responses={202: LogVerificationSerializer})
    def create(self, request: Request) -> Response:
        """Check the whole log, in a job. `intact` is null until that has ended."""
        file = self.valid(CheckpointSerializer).get("checkpoint")
        verification = start_verification(self.actor, file and file.read())
        return self.answer(verification, HTTPStatus.ACCEPTED)


urlpatterns = routes(audit=Log, audit_verifications=Verifications)

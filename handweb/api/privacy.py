from http import HTTPStatus
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls, SubjectCalls, routes
from handweb.api.jobs import JobSerializer
from handweb.jobs.queue import enqueue_once
from handweb.privacy.copies import export_subject
from handweb.privacy.erasure import erase_subject
from handweb.privacy.models import Receipt
from handweb.subjects.consent import STATED_SETTINGS, WORDING, current_notice, publish_notice
from handweb.subjects.models import Notice


class NoticeSerializer(serializers.ModelSerializer):
    class Meta:
        model = Notice
        read_only_fields = ["version", *STATED_SETTINGS, "published_at"]
        fields = [*WORDING, *read_only_fields]


class Notices(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """What people agree to. The first in the list is the current one."""

    requires = {"*": Action.USE_SITE, "create": Action.MANAGE_SITE}
    queryset = Notice.objects.all()
    serializer_class = NoticeSerializer
    lookup_field = "version"

    def filter_queryset(self, notices: QuerySet[Any]) -> QuerySet[Any]:
        current_notice()  # A new site has none until one is needed.
        return notices

    def create(self, request: Request) -> Response:
        """Publish a new version. Consents to earlier ones stay valid."""
        notice = publish_notice(self.actor, **self.valid(NoticeSerializer))
        return self.answer(notice, HTTPStatus.CREATED)


class ReceiptSerializer(serializers.ModelSerializer):
    subject_id = serializers.UUIDField(source="subject", help_text="Random, and now nobody's.")
    removed = serializers.DictField(source="removed_in_words", child=serializers.IntegerField())

    class Meta:
        model = Receipt
        fields = ["id", "subject_id", "reason", "actor", "at", "removed", "entry", "flushed"]


class Receipts(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Proofs of erasure. They name nobody."""

    requires = {"*": Action.AUDIT}
    queryset = Receipt.objects.all()
    serializer_class = ReceiptSerializer
    filterset_fields = ["reason", "subject"]


class SubjectRights(SubjectCalls):
    requires = {"export": Action.MANAGE_SUBJECTS, "withdraw": Action.ERASE}
    serializer_class = ReceiptSerializer

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def export(self, request: Request, code: str) -> StreamingHttpResponse:
        """Everything that is kept about a subject, to hand to them."""
        return export_subject(self.get_object(), self.actor)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def withdraw(self, request: Request, code: str) -> Response:
        """Record that consent is withdrawn, which erases the subject at once."""
        return self.answer(erase_subject(self.get_object(), self.actor, Receipt.Reason.WITHDRAWAL))


class Retention(Calls):
    requires = {"*": Action.ERASE}
    serializer_class = JobSerializer

    @extend_schema(request=None, responses={202: JobSerializer})
    def create(self, request: Request) -> Response:
        """Delete what is overdue now, without waiting for the scheduler."""
        return self.answer(enqueue_once("apply_retention", actor=self.actor), HTTPStatus.ACCEPTED)


urlpatterns = routes(
    notices=Notices, receipts=Receipts, subjects=SubjectRights, retention=Retention
)

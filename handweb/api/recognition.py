from http import HTTPStatus
from typing import Any, cast

import django_filters as filters
from django.db.models import Prefetch, QuerySet
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import WAIT_SECONDS, Calls, routes, subject_with
from handweb.api.fields import OriginSerializer, code_field, code_filter, group_field
from handweb.capture.scans import watch
from handweb.errors import Refused
from handweb.jobs.queue import wait_for
from handweb.recognition.attempts import start_identification, start_verification
from handweb.recognition.explaining import explain_attempt
from handweb.recognition.models import Attempt, Candidate


class DecisionSerializer(serializers.ModelSerializer):
    """All that a device is told. With scores, it could climb towards a match."""

    subject = code_field(allow_null=True)
    problem = serializers.SerializerMethodField()
    message = serializers.SerializerMethodField()

    class Meta:
        model = Attempt
        fields = ["id", "kind", "decision", "subject", "problem", "message", "synthetic"]

    def get_problem(self, attempt: Attempt) -> str | None:
        return attempt.problem or None

    def get_message(self, attempt: Attempt) -> str:
        # Why a hand was rejected may tell how close it came.
        return attempt.advice if attempt.problem else ""


class CandidateSerializer(serializers.ModelSerializer):
    subject = code_field()

    class Meta:
        model = Candidate
        fields = ["subject", "score"]


class AttemptSerializer(DecisionSerializer):
    """A `device` key gets none of the fields from `score` on."""

    message = serializers.CharField(source="advice", read_only=True)  # type: ignore[assignment]
    candidates = CandidateSerializer(source="ranking", many=True, required=False)
    station = serializers.CharField(required=False, allow_null=True)
    group = serializers.CharField(required=False, allow_null=True, help_text="That was searched.")

    class Meta:
        model = Attempt
        _scored = ["score", "threshold", "method", "model_version", "gallery_size", "scan"]
        _scored += ["source", "created_at"]
        fields = [*DecisionSerializer.Meta.fields, *_scored, "candidates", "station", "group"]
        extra_kwargs = {name: {"required": False} for name in _scored}


class PartSerializer(serializers.Serializer):
    name = serializers.CharField()
    evidence = serializers.FloatField(help_text="Above 0 speaks for a match, below 0 against.")
    quality = serializers.FloatField(help_text="From 0 to 1: how well it could be read.")


class EvidenceSerializer(serializers.Serializer):
    subject = code_field("sample.hand.subject")
    scan = serializers.UUIDField(source="sample.scan_id", help_text="The closest enrolled one.")
    score = serializers.FloatField(source="explanation.score")
    parts = PartSerializer(source="explanation.parts", many=True)


class VerifySerializer(OriginSerializer):
    subject = serializers.CharField(help_text="The code of whom the hand is claimed to be.")


class IdentifySerializer(OriginSerializer):
    group = group_field(help_text="Search this group alone.")
    subject = serializers.CharField(
        required=False, allow_blank=True, help_text="Ignored, so that one form serves both calls."
    )


class AttemptCalls(Calls):
    requires = {"*": Action.RECOGNISE, "list": Action.SEE_SCORES, "evidence": Action.SEE_SCORES}
    parser_classes = [MultiPartParser]
    queryset = Attempt.objects.select_related("subject", "station", "group").prefetch_related(
        Prefetch("candidates", Candidate.objects.select_related("subject"))
    )

    def get_serializer_class(self) -> type[DecisionSerializer]:
        describing_schema = getattr(self, "swagger_fake_view", False)
        sees_scores = describing_schema or self.key.can(Action.SEE_SCORES)
        return AttemptSerializer if sees_scores else DecisionSerializer

    def answer_when_decided(self, attempt: Attempt) -> Response:
        # Whatever can be is made ready first, while the worker is busy anyway.
        address = self.request.build_absolute_uri(reverse("api:attempts-detail", args=[attempt.pk]))
        serializer, afresh = self.get_serializer(), self.get_queryset().filter(pk=attempt.pk)
        cast(serializers.Serializer, serializer).fields  # noqa: B018
        if attempt.job:
            wait_for(attempt.job, WAIT_SECONDS)
        attempt = afresh.get()
        status = HTTPStatus.ACCEPTED if attempt.is_pending else HTTPStatus.OK
        return Response(
            serializer.to_representation(attempt), status, headers={"Location": address}
        )


DECIDED = {200: AttemptSerializer, 202: AttemptSerializer}


class Verify(AttemptCalls):
    queryset = Attempt.objects.select_related("subject", "station")

    @extend_schema(request=VerifySerializer, responses=DECIDED)
    def create(self, request: Request) -> Response:
        """Is this the subject's hand? `match`, `no_match`, or `retry` with a `problem`."""
        given = self.valid(VerifySerializer)
        subject = subject_with(given["subject"])
        return self.answer_when_decided(start_verification(subject, given["origin"], self.actor))


class Identify(AttemptCalls):
    @extend_schema(request=IdentifySerializer, responses=DECIDED)
    def create(self, request: Request) -> Response:
        """Whose hand is this? `match` with a `subject`, `unknown`, or `retry` with a `problem`."""
        given = self.valid(IdentifySerializer, strict=True)  # A lost `group` would search everyone.
        attempt = start_identification(given["origin"], self.actor, given.get("group"))
        return self.answer_when_decided(attempt)


class AttemptFilter(filters.FilterSet):
    subject = code_filter()
    station = filters.CharFilter("station__name")
    since = filters.IsoDateTimeFilter("created_at", "gte")
    before = filters.IsoDateTimeFilter("created_at", "lt")

    class Meta:
        model = Attempt
        fields = ["kind", "decision"]


class Attempts(mixins.ListModelMixin, AttemptCalls):
    filterset_class = AttemptFilter

    def filter_queryset(self, attempts: QuerySet[Any]) -> QuerySet[Any]:
        if not self.key.can(Action.SEE_SCORES):
            attempts = attempts.filter(actor=self.actor)
        return super().filter_queryset(attempts)

    def retrieve(self, request: Request, pk: str) -> Response:
        """One attempt. Its decision is `pending` until a worker has made it."""
        attempt = self.get_object()
        if attempt.is_pending and attempt.scan:
            watch(attempt.scan)
        return self.answer(attempt)

    @extend_schema(responses=EvidenceSerializer)
    @action(["GET"], detail=True)
    def evidence(self, request: Request, pk: str) -> Response:
        """What speaks for and against the claimed or closest subject, as they are enrolled now."""
        if evidence := explain_attempt(self.get_object()):
            return Response(EvidenceSerializer(evidence).data)
        raise Refused("no_evidence", "The scan was refused or deleted, or nobody was close to it.")


urlpatterns = routes(verify=Verify, identify=Identify, attempts=Attempts)

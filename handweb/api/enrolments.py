from http import HTTPStatus
from typing import Any

import django_filters as filters
from django.db.models import Prefetch
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import WAIT_SECONDS, Calls, routes, subject_with
from handweb.api.fields import (
    OriginSerializer,
    as_upload,
    code_field,
    code_filter,
    dpi_field,
    image_field,
)
from handweb.capture.scans import watch
from handweb.enrolment import admission, sessions
from handweb.enrolment.models import Conflict, Enrolment, Take
from handweb.errors import Refused
from handweb.gallery.models import Side
from handweb.jobs.queue import wait_for
from handweb.policy.models import MAX_SCANS, MIN_SCANS

State = Enrolment.State


class TakeSerializer(serializers.ModelSerializer):
    image = serializers.CharField(source="scan.name", allow_null=True, read_only=True)
    message = serializers.CharField(source="advice", read_only=True)

    class Meta:
        model = Take
        fields = ["id", "scan", "image", "verdict", "side", "score", "problem", "message"]


class ConflictSerializer(serializers.ModelSerializer):
    subject = code_field("other")

    class Meta:
        model = Conflict
        fields = ["subject", "score", "threshold", "dismissed"]


class EnrolmentSerializer(serializers.ModelSerializer):
    subject = code_field()
    message = serializers.CharField(source="advice", read_only=True)
    wanted = serializers.IntegerField(read_only=True)
    takes = TakeSerializer(many=True, read_only=True)
    conflicts = ConflictSerializer(many=True, read_only=True)

    class Meta:
        model = Enrolment
        fields = [
            *["id", "subject", "state", "wanted", "replaces", "visit", "problem", "message"],
            *["takes", "conflicts", "job", "created_at", "finished_at"],
        ]


class OptionsSerializer(serializers.Serializer):
    side = serializers.ChoiceField(Side.choices, source="expected_side", required=False)
    replaces = serializers.BooleanField(default=False, help_text="Delete the earlier samples.")

    def validate_replaces(self, replaces: bool) -> bool:
        if replaces and not self.context["request"].auth.can(Action.MANAGE_SUBJECTS):
            raise PermissionDenied(
                "Only an administrator may put another hand in a subject's place."
            )
        return replaces


class NewEnrolmentSerializer(OptionsSerializer):
    subject = serializers.CharField()
    wanted = serializers.IntegerField(min_value=MIN_SCANS, max_value=MAX_SCANS, required=False)


class UploadsSerializer(OptionsSerializer):
    images = serializers.ListField(child=image_field(), min_length=MIN_SCANS, max_length=MAX_SCANS)
    dpi = dpi_field()

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        dpi = data.pop("dpi", None)
        data["uploads"] = [as_upload(image, dpi) for image in data.pop("images")]
        return data


class UndoSerializer(serializers.Serializer):
    take = serializers.IntegerField(min_value=0, max_value=2**63 - 1)
    reason = serializers.CharField(max_length=200, default="", allow_blank=True)


class MergeSerializer(serializers.Serializer):
    subject = serializers.CharField(help_text="The subject whose hand this is.")


ENROLMENTS = Enrolment.objects.select_related("subject").prefetch_related(
    Prefetch("takes", Take.objects.select_related("scan")),
    Prefetch("conflicts", Conflict.objects.select_related("other")),
)


def address_of(request: Request, enrolment: Enrolment) -> dict[str, str]:
    path = reverse("api:enrolments-detail", args=[enrolment.pk])
    return {"Location": request.build_absolute_uri(path)}


def answer_when_finished(request: Request, enrolment: Enrolment) -> Response:
    """Wait for an enrolment's last job, and answer with its outcome."""
    if enrolment.job:
        wait_for(enrolment.job, WAIT_SECONDS)
    enrolment = ENROLMENTS.get(pk=enrolment.pk)
    address = address_of(request, enrolment)
    if enrolment.state in (State.ENROLLED, State.CHECKING):
        status = HTTPStatus.CREATED if enrolment.state == State.ENROLLED else HTTPStatus.ACCEPTED
        return Response(EnrolmentSerializer(enrolment).data, status, headers=address)
    error = Refused(enrolment.problem, enrolment.advice).as_json()
    if enrolment.state == State.HELD:
        return Response(error, HTTPStatus.CONFLICT, headers=address)
    if enrolment.state != State.REFUSED:
        # Raised, so that a retry with the same Idempotency-Key is carried out.
        raise Refused(enrolment.problem, enrolment.advice, HTTPStatus.SERVICE_UNAVAILABLE)
    details = [
        {"field": take.scan.name, "problem": take.problem, "message": take.advice}
        for take in enrolment.takes.all()
        if take.verdict == Take.Verdict.REFUSED and take.scan
    ]
    message = " ".join(f"{detail['field']}: {detail['message']}" for detail in details)
    error |= {"message": message, "details": details}
    return Response(error, HTTPStatus.UNPROCESSABLE_ENTITY, headers=address)


class EnrolmentFilter(filters.FilterSet):
    subject = code_filter()

    class Meta:
        model = Enrolment
        fields = ["state"]


FINISHED = {201: EnrolmentSerializer, 202: EnrolmentSerializer}


class Enrolments(mixins.ListModelMixin, Calls):
    requires = {
        "*": Action.ENROL,
        "accept": Action.MANAGE_SUBJECTS,
        "merge": Action.MANAGE_SUBJECTS,
        "reject": Action.MANAGE_SUBJECTS,
    }
    queryset = ENROLMENTS
    serializer_class = EnrolmentSerializer
    filterset_class = EnrolmentFilter

    def retrieve(self, request: Request, pk: str) -> Response:
        """An enrolment, with the verdict on each scan."""
        enrolment = self.get_object()
        for take in enrolment.takes.all():
            if take.scan:
                watch(take.scan)
        return self.answer(enrolment)

    @extend_schema(request=NewEnrolmentSerializer, responses={201: EnrolmentSerializer})
    def create(self, request: Request) -> Response:
        """Open an enrolment that takes its scans one by one."""
        given = self.valid(NewEnrolmentSerializer)
        enrolment = sessions.open_session(subject_with(given.pop("subject")), self.actor, **given)
        return self.answer(enrolment, HTTPStatus.CREATED)

    @extend_schema(request=OriginSerializer, responses={201: TakeSerializer, 202: TakeSerializer})
    @action(["POST"], detail=True, parser_classes=[MultiPartParser])
    def scans(self, request: Request, pk: str) -> Response:
        """Add a scan, and get the verdict on it."""
        enrolment = self.get_object()
        take = sessions.add_scan(enrolment, self.valid(OriginSerializer)["origin"], self.actor)
        if take.scan and take.scan.job:
            wait_for(take.scan.job, WAIT_SECONDS)
        take.refresh_from_db()
        status = HTTPStatus.ACCEPTED if take.verdict == Take.Verdict.PENDING else HTTPStatus.CREATED
        return Response(TakeSerializer(take).data, status, headers=address_of(request, enrolment))

    @extend_schema(request=UndoSerializer)
    @action(["POST"], detail=True)
    def undo(self, request: Request, pk: str) -> Response:
        """Take back a scan."""
        given = self.valid(UndoSerializer)
        take = get_object_or_404(self.get_object().takes, pk=given["take"])
        sessions.undo(take, self.actor, given["reason"])
        return self.answer(self.get_object())

    @extend_schema(request=None, responses=FINISHED)
    @action(["POST"], detail=True)
    def finish(self, request: Request, pk: str) -> Response:
        """Check for duplicates, and enrol."""
        sessions.finish(enrolment := self.get_object(), self.actor)
        return answer_when_finished(request, enrolment)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def abandon(self, request: Request, pk: str) -> Response:
        """End an open enrolment, and delete its images."""
        sessions.abandon(self.get_object(), self.actor)
        return self.answer(self.get_object())

    @extend_schema(request=None, responses=FINISHED)
    @action(["POST"], detail=True)
    def accept(self, request: Request, pk: str) -> Response:
        """Enrol a held hand: it is a different person's after all."""
        admission.accept_held(enrolment := self.get_object(), self.actor)
        return answer_when_finished(request, enrolment)

    @extend_schema(request=MergeSerializer, responses=FINISHED)
    @action(["POST"], detail=True)
    def merge(self, request: Request, pk: str) -> Response:
        """Add a held enrolment's scans to the subject that it conflicts with."""
        enrolment, other = self.get_object(), subject_with(self.valid(MergeSerializer)["subject"])
        admission.merge_held(enrolment, other, self.actor)
        return answer_when_finished(request, enrolment)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def reject(self, request: Request, pk: str) -> Response:
        """End a held enrolment, and delete its images."""
        admission.reject_held(self.get_object(), self.actor)
        return self.answer(self.get_object())


urlpatterns = routes(enrolments=Enrolments)

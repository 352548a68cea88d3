from datetime import datetime
from http import HTTPStatus

from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import SubjectCalls, routes
from handweb.api.enrolments import EnrolmentSerializer, UploadsSerializer, answer_when_finished
from handweb.api.fields import group_field
from handweb.enrolment.sessions import enrol_uploads
from handweb.gallery.models import EnrolledHand, Sample
from handweb.operations.subject_list import SubjectFilter
from handweb.privacy.erasure import erase_subject
from handweb.recognition.explaining import others_scores
from handweb.recognition.lockouts import clear_lockout
from handweb.subjects.consent import record_consent
from handweb.subjects.models import Consent, Subject
from handweb.subjects.register import register_subject, update_subject


class SampleSerializer(serializers.ModelSerializer):
    class Meta:
        model = Sample
        fields = read_only_fields = ["scan", "visit", "flagged"]


class HandSerializer(serializers.ModelSerializer):
    samples = SampleSerializer(many=True, read_only=True)

    class Meta:
        model = EnrolledHand
        fields = ["side", "samples"]


class NewSubjectSerializer(serializers.ModelSerializer):
    # Declared, so that a code in use is the rule's 409 and not this serializer's 400.
    code = serializers.CharField(max_length=64)
    groups = group_field(many=True)

    class Meta:
        model = Subject
        fields = [
            "code",
            "first_name",
            "last_name",
            "birth_year",
            "sex",
            "external_reference",
            "groups",
        ]


class SubjectSerializer(NewSubjectSerializer):
    hands = HandSerializer(many=True, read_only=True)
    consent_expires_at = serializers.SerializerMethodField()
    locked_out_until = serializers.SerializerMethodField()

    class Meta:
        model = Subject
        read_only_fields = ["id", "synthetic", "created_at", "last_used_at"]
        fields = [
            *NewSubjectSerializer.Meta.fields,
            *["status", "status_reason", "threshold", "locked_out_until"],
            *["consent_expires_at", "hands"],
            *read_only_fields,
        ]

    def get_consent_expires_at(self, subject: Subject) -> str | None:
        ends = [consent.expires_at for consent in subject.consents.all()]
        return serializers.DateTimeField().to_representation(max(ends)) if ends else None

    def get_locked_out_until(self, subject: Subject) -> datetime | None:
        locked = hasattr(subject, "lockout") and subject.lockout.until > timezone.now()
        return subject.lockout.until if locked else None


class ConsentSerializer(serializers.ModelSerializer):
    subject = serializers.CharField(source="subject.code", read_only=True)
    notice = serializers.IntegerField(source="notice.version", read_only=True)

    class Meta:
        model = Consent
        read_only_fields = ["expires_at"]
        fields = ["subject", "signed_by", "signed_at", "allows_export", "notice", "expires_at"]


class Subjects(mixins.ListModelMixin, mixins.RetrieveModelMixin, SubjectCalls):
    requires = {
        "list": Action.VIEW_SUBJECTS,
        "retrieve": Action.VIEW_SUBJECTS,
        "others_scores": Action.SEE_SCORES,
        "create": Action.ENROL,
        "consent": Action.ENROL,
        "enrol": Action.ENROL,
        "clear_lockout": Action.CLEAR_LOCKOUTS,
        "consents": Action.MANAGE_SUBJECTS,
        "partial_update": Action.MANAGE_SUBJECTS,
        "destroy": Action.ERASE,
    }
    serializer_class = SubjectSerializer
    filterset_class = SubjectFilter
    queryset = Subject.objects.select_related("lockout").prefetch_related(
        "groups", "consents", "hands__samples"
    )

    @extend_schema(request=NewSubjectSerializer, responses={201: SubjectSerializer})
    def create(self, request: Request) -> Response:
        """Register a subject."""
        subject = register_subject(self.actor, **self.valid(NewSubjectSerializer))
        return self.answer(subject, HTTPStatus.CREATED)

    def partial_update(self, request: Request, code: str) -> Response:
        """Edit, suspend or exempt a subject, or set their personal threshold."""
        changes = self.changes_to(subject := self.get_object(), SubjectSerializer)
        return self.answer(update_subject(subject, self.actor, **changes))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, code: str) -> Response:
        """Erase a subject for good. `Erasure-Receipt` in the answer is the receipt's id."""
        receipt = erase_subject(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT, headers={"Erasure-Receipt": str(receipt.pk)})

    @extend_schema(responses={201: ConsentSerializer})
    @action(["POST"], detail=True, serializer_class=ConsentSerializer)
    def consent(self, request: Request, code: str) -> Response:
        """Record that the current notice was signed."""
        subject, given = self.get_object(), self.valid(ConsentSerializer)
        return self.answer(record_consent(subject, actor=self.actor, **given), HTTPStatus.CREATED)

    @extend_schema(responses=ConsentSerializer(many=True), filters=False)
    @action(["GET"], detail=True, pagination_class=None)
    def consents(self, request: Request, code: str) -> Response:
        """Who signed which notice, and when."""
        consents = self.get_object().consents.select_related("notice")
        return Response(ConsentSerializer(consents, many=True).data)

    @extend_schema(
        request=UploadsSerializer, responses={201: EnrolmentSerializer, 202: EnrolmentSerializer}
    )
    @action(["POST"], detail=True, parser_classes=[MultiPartParser])
    def enrol(self, request: Request, code: str) -> Response:
        """Enrol a hand from three to ten images, or add them to it as a new visit.

        One unusable image refuses them all, with 422. If the hand is another subject's, the answer
        is 409 and the enrolment is held for an administrator.
        """
        subject, given = self.get_object(), self.valid(UploadsSerializer)
        return answer_when_finished(request, enrol_uploads(subject, actor=self.actor, **given))

    @extend_schema(responses={200: {"type": "array", "items": {"type": "number"}}})
    @action(["GET"], detail=True, url_path="others-scores")
    def others_scores(self, request: Request, code: str) -> Response:
        """What the latest other people's hands score when they claim to be this subject."""
        return Response(others_scores(self.get_object()))

    @extend_schema(request=None, responses={204: None})
    @action(["POST"], detail=True, url_path="clear-lockout")
    def clear_lockout(self, request: Request, code: str) -> Response:
        """Forget the subject's failed verifications."""
        clear_lockout(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)


urlpatterns = routes(subjects=Subjects)

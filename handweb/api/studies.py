from http import HTTPStatus

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes, subject_with
from handweb.api.enrolments import FINISHED, EnrolmentSerializer, address_of, answer_when_finished
from handweb.api.fields import code_field, group_field
from handweb.api.pagination import ListPages
from handweb.gallery.models import Sample
from handweb.studies import planning
from handweb.studies.evidence import happenings, samples_of
from handweb.studies.export import export_study
from handweb.studies.models import MAX_VISITS, Move, Participant, Study
from handweb.studies.moving import move_scans
from handweb.studies.worklist import Status, start_visit, worklist


class StudySerializer(serializers.ModelSerializer):
    class Meta:
        model = Study
        read_only_fields = ["id", "created_at"]
        fields = [
            *["id", "name", "side", "visits", "scans_per_visit", "gap_hours", "closed"],
            "created_at",
        ]


class StudyVisitSerializer(serializers.Serializer):
    scans = serializers.IntegerField()
    flagged = serializers.IntegerField()
    last_scan_at = serializers.DateTimeField(allow_null=True)


class StandingSerializer(serializers.Serializer):
    subject = code_field()
    status = serializers.ChoiceField(Status.choices)
    task = serializers.CharField(help_text='Such as "visit 2, scan 3 of 5".')
    visit = serializers.IntegerField(allow_null=True)
    scan = serializers.IntegerField(allow_null=True)
    due_at = serializers.DateTimeField(allow_null=True)
    enrolment = serializers.UUIDField(source="unfinished.pk", allow_null=True)
    visits = StudyVisitSerializer(many=True)


class StudyScanSerializer(serializers.ModelSerializer):
    subject = code_field("hand.subject")
    visit = serializers.IntegerField(source="study_visit")

    class Meta:
        model = Sample
        fields = ["scan", "subject", "visit", "flagged"]


class HappeningSerializer(serializers.Serializer):
    event = serializers.CharField()
    reason = serializers.CharField()
    times = serializers.IntegerField()


class RosterSerializer(serializers.Serializer):
    subjects = serializers.ListField(child=serializers.CharField(), default=list)
    group = group_field()


class ParticipantSerializer(serializers.Serializer):
    subject = serializers.CharField()


class NewMoveSerializer(ParticipantSerializer):
    scans = serializers.ListField(child=serializers.UUIDField(), min_length=1)
    visit = serializers.IntegerField(min_value=1, max_value=MAX_VISITS)


class MoveSerializer(serializers.ModelSerializer):
    scanned_at = serializers.DateTimeField(source="take.created_at")
    subject = code_field("take.enrolment.subject", help_text="Under whom it had been filed.")
    to = code_field("to.enrolment.subject", allow_null=True)

    class Meta:
        model = Move
        fields = ["scanned_at", "subject", "to", "actor", "at"]


class Studies(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Planned collections. To evaluate one, give `evaluations/` the source `study:ID`."""

    requires = {
        "*": Action.MANAGE_SUBJECTS,
        **dict.fromkeys(["list", "retrieve", "worklist", "visits", "scans"], Action.ENROL),
        **dict.fromkeys(["events", "moves"], Action.ENROL),
    }
    queryset = Study.objects.all()
    serializer_class = StudySerializer
    lookup_value_regex = "[0-9]{1,18}"

    @extend_schema(responses={201: StudySerializer})
    def create(self, request: Request) -> Response:
        """Plan a study."""
        study = planning.create_study(self.actor, **self.valid(StudySerializer))
        return self.answer(study, HTTPStatus.CREATED)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Change the plan, or close the study."""
        changes = self.changes_to(study := self.get_object(), StudySerializer)
        return self.answer(planning.update_study(study, self.actor, **changes))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Forget the plan and the roster. The hands stay enrolled."""
        planning.delete_study(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(request=RosterSerializer, responses={204: None})
    @action(["POST"], detail=True)
    def join(self, request: Request, pk: str) -> Response:
        """Add subjects, and a group's members, to the roster."""
        # Every field is optional, so a misspelt one would add nobody and still answer 204.
        study, given = self.get_object(), self.valid(RosterSerializer, strict=True)
        planning.add_to_roster(study, self.actor, **given)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(request=ParticipantSerializer, responses={204: None})
    @action(["POST"], detail=True)
    def leave(self, request: Request, pk: str) -> Response:
        """Take a subject off the roster. Any scans of theirs stay in the study."""
        code = self.valid(ParticipantSerializer)["subject"]
        planning.remove_from_roster(self._participant(code), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(responses=StandingSerializer(many=True))
    @action(["GET"], detail=True, pagination_class=ListPages)
    def worklist(self, request: Request, pk: str) -> Response:
        """The roster, with whoever is next at the top. Its order changes as people are scanned."""
        return self.page_of(worklist(self.get_object()), StandingSerializer)

    @extend_schema(request=ParticipantSerializer, responses={201: EnrolmentSerializer})
    @action(["POST"], detail=True)
    def visits(self, request: Request, pk: str) -> Response:
        """Open, or go back to, a subject's next visit. Scan and finish it under `enrolments/`."""
        code = self.valid(ParticipantSerializer)["subject"]
        enrolment = start_visit(self._participant(code), self.actor)
        data = EnrolmentSerializer(enrolment).data
        return Response(data, HTTPStatus.CREATED, headers=address_of(request, enrolment))

    @extend_schema(responses=StudyScanSerializer(many=True))
    @action(["GET"], detail=True)
    def scans(self, request: Request, pk: str) -> Response:
        """The scans that the study holds."""
        samples = samples_of(self.get_object())
        return self.page_of(samples.select_related("hand__subject"), StudyScanSerializer)

    @extend_schema(responses=HappeningSerializer(many=True))
    @action(["GET"], detail=True, pagination_class=None)
    def events(self, request: Request, pk: str) -> Response:
        """How many scans were refused, retaken, dropped, flagged or moved, and why."""
        return Response(HappeningSerializer(happenings(self.get_object()), many=True).data)

    @extend_schema(request=NewMoveSerializer, responses=FINISHED)
    @action(["POST"], detail=True)
    def move(self, request: Request, pk: str) -> Response:
        """Refile scans under the subject whose hand they show."""
        given = self.valid(NewMoveSerializer)
        owner = self._participant(given["subject"])
        enrolment = move_scans(given["scans"], owner, given["visit"], self.actor)
        return answer_when_finished(request, enrolment)

    @extend_schema(responses=MoveSerializer(many=True))
    @action(["GET"], detail=True)
    def moves(self, request: Request, pk: str) -> Response:
        """The record of moved scans."""
        return self.page_of(self.get_object().moves(), MoveSerializer)

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def export(self, request: Request, pk: str) -> StreamingHttpResponse:
        """Images, labels and measurements under pseudonyms, of those who consented to sharing."""
        return export_study(self.get_object(), self.actor)

    def _participant(self, code: str) -> Participant:
        return planning.place_of(self.get_object(), subject_with(code))


urlpatterns = routes(studies=Studies)

from http import HTTPStatus
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from biometrics.evaluation.protocols import PROTOCOLS
from biometrics.evaluation.settings import LIMITS, Settings, method_titles, presets
from biometrics.extraction import BINARISATIONS
from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes
from handweb.api.datasets import Datasets
from handweb.api.pagination import ListPages
from handweb.downloads import content_type
from handweb.evaluations import operations_layout, reports, runs
from handweb.evaluations.models import Evaluation, OperationsReport
from handweb.evaluations.operations import report_operations
from handweb.evaluations.sources import GALLERY, sources

KIND = f"(?P<kind>{'|'.join(reports.EXPORTS)})"
NAMES = {200: {"type": "object", "additionalProperties": {"type": "string"}}}
exported = extend_schema(
    parameters=[OpenApiParameter("kind", str, OpenApiParameter.PATH, enum=list(reports.EXPORTS))],
    responses={
        (200, content_type(name)): OpenApiTypes.OBJECT if kind == "json" else bytes
        for kind, name in reports.EXPORTS.items()
    },
)


class EvaluationSerializer(serializers.ModelSerializer):
    class Meta:
        model = Evaluation
        fields = [
            *["id", "name", "dataset", "title", "settings", "version", "estimated_seconds"],
            *["state", "job", "error", "outcome", "checksum", "synthetic", "repeats", "obstacle"],
            "created_at",
        ]


class NewEvaluationSerializer(serializers.Serializer):
    def get_fields(self) -> dict[str, serializers.Field]:
        """Built on use, since the lists of methods and presets are slow to import."""
        optional: dict[str, Any] = {"required": False}
        fields: dict[str, serializers.Field] = {
            "source": serializers.CharField(
                default=GALLERY,
                help_text="`gallery`, `dataset:ID`, `study:ID`, or `export:ID` for the "
                "part of a study that may be shared.",
            ),
            "methods": serializers.ListField(
                child=serializers.ChoiceField(list(method_titles())), **optional
            ),
            "protocol": serializers.ChoiceField(list(PROTOCOLS), **optional),
            "preset": serializers.ChoiceField(list(presets()), **optional),
            "as_deployed": serializers.BooleanField(
                help_text="Use the live method, model and thresholds.", **optional
            ),
            "version": serializers.IntegerField(
                min_value=1,
                max_value=2**31 - 1,
                help_text="By default the shipped fit.",
                **optional,
            ),
            "binarisation": serializers.ChoiceField(BINARISATIONS, **optional),
        }
        for name, (lowest, highest) in LIMITS.items():
            whole = isinstance(getattr(Settings, name), int)
            number: Any = serializers.IntegerField if whole else serializers.FloatField
            fields[name] = number(min_value=lowest, max_value=highest, **optional)
        return fields


class ProposalSerializer(serializers.Serializer):
    reading = serializers.CharField()
    notes = serializers.ListField(child=serializers.CharField(), source="evaluation.notes")
    estimated_seconds = serializers.FloatField(source="evaluation.estimated_seconds")


class PseudonymSerializer(serializers.Serializer):
    pseudonym = serializers.CharField()
    name = serializers.CharField(help_text="A subject's code, or a person or file of a data set.")


class Evaluations(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Measurements of how often recognition is wrong."""

    requires = {"destroy": Action.MANAGE_SITE, "names": Action.MANAGE_SITE, "*": Action.EVALUATE}
    queryset = Evaluation.objects.all()
    serializer_class = EvaluationSerializer
    filterset_fields = ["state"]

    @extend_schema(request=NewEvaluationSerializer, responses={202: EvaluationSerializer})
    def create(self, request: Request) -> Response:
        """Start an evaluation. Ask for it until its `state` is no longer `running`."""
        proposal = runs.propose(**self.valid(NewEvaluationSerializer))
        return self._started(runs.start(proposal, self.actor))

    @extend_schema(responses=NAMES)
    @action(["GET"], detail=False)
    def sources(self, request: Request) -> Response:
        """Each `source` that can be evaluated, with its name."""
        return Response({key: source.name for key, source in sources().items()})

    @extend_schema(request=NewEvaluationSerializer, responses=ProposalSerializer)
    @action(["POST"], detail=False)
    def preview(self, request: Request) -> Response:
        """What would be evaluated, and about how long it would take."""
        return Response(
            ProposalSerializer(runs.propose(**self.valid(NewEvaluationSerializer))).data
        )

    @extend_schema(request=None, responses={202: EvaluationSerializer})
    @action(["POST"], detail=True)
    def rerun(self, request: Request, pk: str) -> Response:
        """Start a new evaluation of the same scans. An equal `checksum` means equal figures."""
        return self._started(runs.rerun(self.get_object(), self.actor))

    @extend_schema(request=None, responses={202: EvaluationSerializer})
    @action(["POST"], detail=True)
    def resume(self, request: Request, pk: str) -> Response:
        """Carry on with one that failed or was cancelled."""
        return self._started(runs.resume(self.get_object(), self.actor))

    @exported
    @action(["GET"], detail=True, url_path=f"export/{KIND}")
    def export(self, request: Request, pk: str, kind: str) -> StreamingHttpResponse:
        """The report, or as `csv` every score."""
        return reports.download(self.get_object(), kind, self.actor)

    @extend_schema(responses=PseudonymSerializer(many=True), filters=False)
    @action(["GET"], detail=True, pagination_class=ListPages)
    def names(self, request: Request, pk: str) -> Response:
        """The subject or file behind each pseudonym, unless it has been erased."""
        names = reports.view_names(self.get_object(), self.actor)
        rows = [{"pseudonym": pseudonym, "name": name} for pseudonym, name in names]
        return self.page_of(rows, PseudonymSerializer)

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete an evaluation with its report."""
        runs.delete_evaluation(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    def _started(self, evaluation: Evaluation) -> Response:
        address = self.reverse_action("detail", [evaluation.pk])
        return self.answer(evaluation, HTTPStatus.ACCEPTED, headers={"Location": address})


class OperationsReportSerializer(serializers.ModelSerializer):
    class Meta:
        model = OperationsReport
        read_only_fields = ["id", "content", "created_at"]
        fields = ["first_day", "last_day", *read_only_fields]


class OperationsReports(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Attempts by station, and changes of model or threshold, over a range of days."""

    requires = {"*": Action.EVALUATE}
    queryset = OperationsReport.objects.all()
    serializer_class = OperationsReportSerializer

    @extend_schema(responses={201: OperationsReportSerializer})
    def create(self, request: Request) -> Response:
        """Count the two days and those between, and keep the result."""
        report = report_operations(actor=self.actor, **self.valid(OperationsReportSerializer))
        return self.answer(report, HTTPStatus.CREATED)

    @exported
    @action(["GET"], detail=True, url_path=f"export/{KIND}")
    def export(self, request: Request, pk: str, kind: str) -> StreamingHttpResponse:
        """The report as a file."""
        return operations_layout.download(self.get_object(), kind, self.actor)


urlpatterns = routes(
    evaluations=Evaluations, datasets=Datasets, operations_reports=OperationsReports
)

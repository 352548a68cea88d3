from http import HTTPStatus
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes
from handweb.api.fields import code_field
from handweb.errors import Refused
from handweb.policy.models import Policy
from handweb.recognition.models import Attempt
from handweb.recognition.opinions import opinions_on
from handweb.training import comparing, retraining, versions
from handweb.training.deciding import shortfall
from handweb.training.models import MOST_NUMBER, Activation, Comparison, Member, ModelVersion


def version_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(
        min_value=1,
        max_value=MOST_NUMBER,
        allow_null=True,
        help_text="A version's number, or null for the shipped fit.",
        **options,
    )


class ClassifierResultSerializer(serializers.Serializer):
    method = serializers.CharField()
    identified = serializers.IntegerField()
    tested = serializers.IntegerField(help_text="Latest scans, which a trial copy never saw.")
    loss = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()),
        required=False,
        help_text="A network's curve, as [epoch, loss].",
    )


class RetrainSerializer(serializers.ModelSerializer):
    class Meta:
        model = ModelVersion
        fields = ["starts", "epochs", "seed"]


class ModelVersionSerializer(serializers.ModelSerializer):
    results = ClassifierResultSerializer(many=True)
    outdated = serializers.BooleanField(source="is_outdated")

    class Meta:
        model = ModelVersion
        fields = [
            *["number", "state", "job", "created_at", "actor", "starts", "epochs", "seed"],
            *["basis", "outdated", "hands", "scans", "data_checksum", "synthetic"],
            *["calibration_people", "refit_checksum", "classifiers_erased", "results"],
        ]


class VersionMemberSerializer(serializers.ModelSerializer):
    subject = code_field()
    scans = serializers.ListField(child=serializers.UUIDField())

    class Meta:
        model = Member
        fields = ["subject", "side", "scans", "calibrated"]


class ModelVersions(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """The result of each retraining."""

    requires = {
        "*": Action.VIEW_MODELS,
        "create": Action.MANAGE_SITE,
        "members": Action.MANAGE_SUBJECTS,
    }
    queryset = ModelVersion.objects.defer("refit")
    serializer_class = ModelVersionSerializer
    filterset_fields = ["state"]

    @extend_schema(request=RetrainSerializer, responses={202: ModelVersionSerializer})
    def create(self, request: Request) -> Response:
        """Retrain. Follow or cancel the new version's `job`."""
        version = retraining.retrain(self.actor, **self.valid(RetrainSerializer))
        version.refresh_from_db()
        return self.answer(version, HTTPStatus.ACCEPTED)

    @extend_schema(responses=VersionMemberSerializer(many=True), filters=False)
    @action(["GET"], detail=True)
    def members(self, request: Request, pk: str) -> Response:
        """The hands that it was trained on, less those of anyone who has been erased."""
        members = self.get_object().members.select_related("subject")
        return self.page_of(members, VersionMemberSerializer)


class ComparedRateSerializer(serializers.Serializer):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField(help_text="With `low`, the 95% interval over people.")
    errors_counted = serializers.SerializerMethodField()
    claims = serializers.SerializerMethodField()

    def get_errors_counted(self, rate: dict[str, Any]) -> int:
        return rate["counts"][0]["count"]

    def get_claims(self, rate: dict[str, Any]) -> int:
        return rate["counts"][0]["of"]


class ComparedFigureSerializer(serializers.Serializer):
    method = serializers.CharField()
    error = serializers.CharField(help_text="`false_match` or `false_non_match`.")
    threshold = serializers.FloatField()
    first = ComparedRateSerializer()
    second = ComparedRateSerializer()


class CompareSerializer(serializers.Serializer):
    first = version_field()
    second = version_field()


class ModelComparisonSerializer(serializers.ModelSerializer):
    first = version_field(source="first_id")
    second = version_field(source="second_id")
    figures = ComparedFigureSerializer(many=True)

    class Meta:
        model = Comparison
        fields = [
            *["id", "first", "second", "created_at", "job", "finished"],
            *["threshold", "people", "synthetic", "figures"],
        ]


class ModelComparisons(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Two versions on people left out of both fits. Each retraining ends with one."""

    requires = {"*": Action.VIEW_MODELS}
    queryset = Comparison.objects.all()
    serializer_class = ModelComparisonSerializer
    filterset_fields = ["finished"]

    @extend_schema(
        request=CompareSerializer,
        responses={200: ModelComparisonSerializer, 202: ModelComparisonSerializer},
    )
    def create(self, request: Request) -> Response:
        """Compare two versions. If nothing has changed since they were, that is the answer."""
        given = self.valid(CompareSerializer)
        first, second = (versions.numbered(given[name]) for name in ("first", "second"))
        comparison = comparing.compare(first, second, self.actor)
        comparison.refresh_from_db()
        return self.answer(comparison, 200 if comparison.finished else 202)


class ActivateSerializer(serializers.Serializer):
    version = version_field()
    comparison = serializers.IntegerField(
        min_value=1, max_value=MOST_NUMBER, help_text="Of that version with the live one."
    )


class ModelActivationSerializer(serializers.ModelSerializer):
    version = version_field(source="version_id")

    class Meta:
        model = Activation
        fields = ["id", "at", "actor", "version", "method", "rollback"]


class ModelActivations(mixins.ListModelMixin, Calls):
    """Each change of the live version, the latest first."""

    requires = {"*": Action.MANAGE_SITE, "list": Action.VIEW_MODELS}
    queryset = Activation.objects.all()
    serializer_class = ModelActivationSerializer

    @extend_schema(request=ActivateSerializer, responses={201: ModelActivationSerializer})
    def create(self, request: Request) -> Response:
        """Make a version live, having seen it compared with the live one."""
        given = self.valid(ActivateSerializer)
        seen = get_object_or_404(Comparison, pk=given["comparison"])
        activation = versions.activate(versions.numbered(given["version"]), seen, self.actor)
        return self.answer(activation, HTTPStatus.CREATED)

    @extend_schema(request=None, responses={201: ModelActivationSerializer})
    @action(["POST"], detail=False, url_path="roll-back")
    def roll_back(self, request: Request) -> Response:
        """Return to the version that the live one replaced."""
        return self.answer(versions.roll_back(self.actor), HTTPStatus.CREATED)


class DecidingSerializer(serializers.Serializer):
    method = serializers.CharField(max_length=30, help_text="One of `available`.")
    available = serializers.ListField(child=serializers.CharField(), read_only=True)
    version = serializers.IntegerField(allow_null=True, read_only=True)
    warning = serializers.CharField(
        read_only=True, help_text="Empty unless the chosen method or version can't decide."
    )


class Deciding(Calls):
    requires = {"retrieve": Action.VIEW_MODELS, "update": Action.MANAGE_SITE}
    serializer_class = DecidingSerializer

    def retrieve(self, request: Request) -> Response:
        """The deciding method and the live version."""
        live = versions.live_version()
        return self.answer(
            {
                "method": Policy.current().method,
                "available": versions.available_methods(live),
                "version": live and live.number,
                "warning": shortfall(),
            }
        )

    def update(self, request: Request) -> Response:
        """Choose the deciding method. A classifier's match must also pass `geometry`."""
        versions.choose_method(self.valid(DecidingSerializer)["method"], self.actor)
        return self.retrieve(request)


class OpinionSerializer(serializers.Serializer):
    method = serializers.CharField()
    agrees = serializers.BooleanField(allow_null=True, help_text="Null if it can't say.")
    reason = serializers.CharField(help_text="Why it can't say.", allow_blank=True)
    score = serializers.FloatField(allow_null=True)
    rank = serializers.IntegerField(allow_null=True)
    among = serializers.IntegerField(allow_null=True)
    first_choice = code_field("first_choice", allow_null=True)


class OpinionsSerializer(serializers.Serializer):
    subject = code_field()
    threshold = serializers.FloatField()
    version = serializers.IntegerField(allow_null=True, help_text="Whose classifiers were asked.")
    opinions = OpinionSerializer(many=True)


class AttemptOpinions(Calls):
    requires = {"*": Action.SEE_SCORES}
    queryset = Attempt.objects.all()
    serializer_class = OpinionsSerializer

    @action(["GET"], detail=True)
    def opinions(self, request: Request, pk: str) -> Response:
        """Whether each method takes the probe for the claimed or closest subject's hand."""
        if asked := opinions_on(self.get_object()):
            return self.answer(asked)
        raise Refused("no_opinions", "The scan was refused or deleted, or nobody was close to it.")


urlpatterns = [
    path("deciding/", Deciding.as_view({"get": "retrieve", "put": "update"}), name="deciding"),
    *routes(
        model_versions=ModelVersions,
        model_comparisons=ModelComparisons,
        model_activations=ModelActivations,
        attempts=AttemptOpinions,
    ),
]

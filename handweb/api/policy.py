from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes, subject_with
from handweb.policy.models import (
    EDITABLE,
    HIGHEST_THRESHOLD,
    LOWEST_THRESHOLD,
    Policy,
    PolicyChange,
)
from handweb.privacy.retention import change_settings
from handweb.recognition.costs import RECENT, Costs


class SettingsSerializer(serializers.ModelSerializer):
    confirm = serializers.BooleanField(
        write_only=True,
        required=False,
        help_text="Without it, settings that would erase something at once are refused with 409.",
    )

    class Meta:
        model = Policy
        read_only_fields = ["method"]
        fields = [*read_only_fields, *EDITABLE, "confirm"]


class ThresholdSerializer(serializers.Serializer):
    threshold = serializers.FloatField(min_value=LOWEST_THRESHOLD, max_value=HIGHEST_THRESHOLD)
    subject = serializers.CharField(required=False, help_text="For a personal threshold.")


class CostSerializer(serializers.Serializer):
    threshold = serializers.FloatField()
    false_match_rate = serializers.FloatField(help_text="At most.")
    extrapolated = serializers.BooleanField(help_text="Whether that rate is beyond the data.")
    matches = serializers.IntegerField(help_text=f"Among the latest {RECENT} verifications.")
    matches_lost = serializers.IntegerField(help_text="Those that it would have rejected.")
    rejections = serializers.IntegerField()
    rejections_admitted = serializers.IntegerField(help_text="Those that reached it.")


class Settings(Calls):
    requires = {"*": Action.MANAGE_SITE}
    serializer_class = SettingsSerializer

    def retrieve(self, request: Request) -> Response:
        """The site's settings."""
        return self.answer(Policy.current())

    def partial_update(self, request: Request) -> Response:
        """Change settings. The deciding method is chosen with the models."""
        changes = self.changes_to(Policy.current(), SettingsSerializer)
        return self.answer(change_settings(self.actor, **changes))

    @extend_schema(parameters=[ThresholdSerializer], responses=CostSerializer)
    def cost(self, request: Request) -> Response:
        """What a threshold would cost. Nothing is changed."""
        asked = ThresholdSerializer(data=request.query_params)
        asked.is_valid(raise_exception=True)
        code = asked.validated_data.get("subject")
        costs = Costs(subject_with(code) if code else None)
        return Response(CostSerializer(costs.of(asked.validated_data["threshold"])).data)


class SettingChangeSerializer(serializers.ModelSerializer):
    class Meta:
        model = PolicyChange
        fields = ["at", "actor", "setting", "before", "after"]


class SettingChanges(mixins.ListModelMixin, Calls):
    """Every change of a setting, latest first."""

    requires = {"*": Action.MANAGE_SITE}
    queryset = PolicyChange.objects.all()
    serializer_class = SettingChangeSerializer
    filterset_fields = ["setting"]


urlpatterns = [
    path("settings/", Settings.as_view({"get": "retrieve", "patch": "partial_update"})),
    path("settings/threshold-cost/", Settings.as_view({"get": "cost"})),
    *routes(setting_changes=SettingChanges),
]

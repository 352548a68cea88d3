from http import HTTPStatus
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from handweb.accounts.roles import Action
from handweb.api.base import WAIT_SECONDS, Calls, routes
from handweb.api.jobs import JobSerializer
from handweb.api.remote_station import RemoteScans, RemoteStation
from handweb.capture import scans, station_setup
from handweb.capture.models import FoundScanner, Station
from handweb.capture.station_checks import start_check
from handweb.jobs.queue import wait_for


class CheckResultSerializer(serializers.Serializer):
    findings = serializers.DictField(
        child=serializers.CharField(), help_text="Advice by problem. Empty when all is well."
    )
    dpi = serializers.FloatField(allow_null=True, help_text="What the driver really used.")
    bed_mm = serializers.ListField(child=serializers.IntegerField(), allow_null=True)
    colour = serializers.BooleanField(allow_null=True)
    middle_finger_mm = serializers.FloatField(
        allow_null=True, help_text="If a hand lay on the glass, which then wasn't judged."
    )


class StationSerializer(serializers.ModelSerializer):
    is_online = serializers.BooleanField(read_only=True)
    check_result = CheckResultSerializer(read_only=True, allow_null=True)

    class Meta:
        model = Station
        read_only_fields = ["id", "kind", "model", "seen_at", "checked_at", "check_scan"]
        fields = [
            *["name", "enabled", "device", "dpi", "options", "is_online", "check_result"],
            *read_only_fields,
        ]
        # The rule checks their pattern, which JSON Schema can't express.
        extra_kwargs: dict[str, Any] = {"options": {"validators": []}}


class NewStationSerializer(serializers.ModelSerializer):
    kind = serializers.ChoiceField([Station.Kind.LOCAL, Station.Kind.REMOTE])

    class Meta:
        model = Station
        fields = ["name", "kind", "device", "dpi", "options"]
        extra_kwargs = StationSerializer.Meta.extra_kwargs


class FoundScannerSerializer(serializers.ModelSerializer):
    class Meta:
        model = FoundScanner
        fields = ["device", "model"]


class PairingCodeSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="For `handweb station`. It works once.")
    pair_by = serializers.DateTimeField()


class Stations(mixins.ListModelMixin, mixins.RetrieveModelMixin, Calls):
    """Scanners that a call can name in place of sending an image."""

    requires = {
        "list": Action.ENROL,
        "retrieve": Action.ENROL,
        "check": Action.ENROL,
        "*": Action.MANAGE_SITE,
    }
    queryset = Station.objects.all()
    serializer_class = StationSerializer
    lookup_value_regex = r"\d+"

    @extend_schema(request=NewStationSerializer, responses={201: StationSerializer})
    def create(self, request: Request) -> Response:
        """Add a station. A local one needs a `device`, and a remote one a pairing code."""
        station = station_setup.add_station(self.actor, **self.valid(NewStationSerializer))
        return self.answer(station, HTTPStatus.CREATED)

    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename a station, change its settings, or take it out of use."""
        changes = self.changes_to(station := self.get_object(), StationSerializer)
        return self.answer(station_setup.change_station(station, self.actor, **changes))

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Remove a station. Its scans and attempts stay."""
        station_setup.remove_station(self.get_object(), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(request=None, responses={202: JobSerializer})
    @action(["POST"], detail=False, serializer_class=JobSerializer)
    def search(self, request: Request) -> Response:
        """Look for scanners on the site's computer. When the job ends, `found/` lists them."""
        return self.answer(station_setup.start_search(self.actor), HTTPStatus.ACCEPTED)

    @extend_schema(responses=FoundScannerSerializer(many=True), filters=False)
    @action(["GET"], detail=False, pagination_class=None)
    def found(self, request: Request) -> Response:
        """The scanners that the last search found."""
        return Response(FoundScannerSerializer(FoundScanner.objects.all(), many=True).data)

    @extend_schema(request=None, responses={200: StationSerializer, 202: StationSerializer})
    @action(["POST"], detail=True)
    def check(self, request: Request, pk: str) -> Response:
        """Scan the empty bed, and judge scanner, glass and light.

        After a 202, the result is there once the station's `checked_at` changes.
        """
        scan = start_check(self.get_object(), self.actor)
        assert scan.job
        ended = wait_for(scan.job, WAIT_SECONDS)
        scans.watch(scan)
        return self.answer(self.get_object(), HTTPStatus.OK if ended else HTTPStatus.ACCEPTED)

    @extend_schema(request=None, responses={201: PairingCodeSerializer})
    @action(["POST"], detail=True, url_path="pairing-code", serializer_class=PairingCodeSerializer)
    def pairing_code(self, request: Request, pk: str) -> Response:
        """Make a code for a remote station's computer. Any computer paired before is cut off."""
        code = station_setup.new_pairing_code(station := self.get_object(), self.actor)
        return self.answer({"code": code, "pair_by": station.pair_by}, HTTPStatus.CREATED)


urlpatterns = routes(stations=Stations, station=RemoteStation, station_scans=RemoteScans)

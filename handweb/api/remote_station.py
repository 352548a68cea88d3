"""The calls that `handweb station` makes. Its key is no API key, and opens only these."""

from http import HTTPStatus
from typing import Any, cast

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.parsers import MultiPartParser
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.response import Response

from biometrics.reading import MAX_DPI, MIN_DPI
from biometrics.scanner import Fault, ScannerFault
from handweb.api.access import KeyAuthentication, bearer_secret
from handweb.api.base import Calls
from handweb.api.fields import image_field
from handweb.api.schema import KeyScheme
from handweb.capture import scans, station_setup, stations
from handweb.capture.models import Scan, Station
from handweb.errors import Refused


class StationAuthentication(KeyAuthentication):
    def authenticate(self, request: Request) -> Any:
        if (secret := bearer_secret(request)) is None:
            return None
        if station := station_setup.find_station(secret):
            return station, None
        raise AuthenticationFailed(
            "The site doesn't know this station's key or code, or no longer."
        )


class StationScheme(KeyScheme):
    target_class = "handweb.api.remote_station.StationAuthentication"
    name = "station"


class IsStation(BasePermission):
    message = "A pairing code can only pair, and a paired station's key can't pair again."

    def has_permission(self, request: Request, view: Any) -> bool:
        station: object = request.user
        return isinstance(station, Station) and station.is_paired != (view.action == "pair")


class StationCalls(Calls):
    authentication_classes = [StationAuthentication]
    permission_classes = [IsStation]

    @property
    def station(self) -> Station:
        return cast(Station, self.request.user)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if self.station.is_paired:
            station_setup.note_seen(self.station)


class PairingSerializer(serializers.Serializer):
    device = serializers.CharField(max_length=200, write_only=True)
    model = serializers.CharField(max_length=200, write_only=True)
    name = serializers.CharField(read_only=True)
    key = serializers.CharField(read_only=True)


class OrderSerializer(serializers.Serializer):
    scan = serializers.UUIDField()
    dpi = serializers.IntegerField()
    options = serializers.DictField(child=serializers.CharField())


class ScanProgressSerializer(serializers.Serializer):
    progress = serializers.FloatField(min_value=0, max_value=1)


class ScanImageSerializer(serializers.Serializer):
    image = image_field()
    dpi = serializers.FloatField(min_value=MIN_DPI, max_value=MAX_DPI)


class ScanFaultSerializer(serializers.Serializer):
    fault = serializers.ChoiceField([fault.value for fault in Fault])
    detail = serializers.CharField(max_length=300, allow_blank=True, default="")


class RemoteStation(StationCalls):
    @extend_schema(responses={201: PairingSerializer})
    @action(["POST"], detail=False, serializer_class=PairingSerializer)
    def pair(self, request: Request) -> Response:
        """Exchange a pairing code, sent as the bearer token, for the station's key."""
        key = station_setup.pair(self.station, **self.valid(PairingSerializer))
        return self.answer({"name": self.station.name, "key": key}, HTTPStatus.CREATED)

    @extend_schema(request=None, responses={200: OrderSerializer, 204: None})
    @action(["POST"], detail=False, serializer_class=OrderSerializer)
    def claim(self, request: Request) -> Response:
        """Take the scan that is waiting for this station, if there is one."""
        station = self.station
        if scan := stations.claim(station):
            order = {"scan": scan.pk, "dpi": station.dpi, "options": station.driver_options}
            return self.answer(order)
        return Response(status=HTTPStatus.NO_CONTENT)


class RemoteScans(StationCalls):
    """A scan that this station has claimed. 404 or 409 means that it is no longer wanted."""

    queryset = Scan.objects.filter(claimed=True)

    def filter_queryset(self, claimed: QuerySet[Any]) -> QuerySet[Any]:
        return claimed.filter(station=self.station)

    @extend_schema(responses={204: None})
    @action(["POST"], detail=True, serializer_class=ScanProgressSerializer)
    def progress(self, request: Request, pk: str) -> Response:
        """Say how far the scanner is. A station that is silent for 10 s loses its scan."""
        try:
            stations.report(self.get_object(), self.valid(ScanProgressSerializer)["progress"])
        except stations.NotWanted:
            raise _not_wanted() from None
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(request=ScanImageSerializer, responses={204: None})
    @action(["POST"], detail=True, parser_classes=[MultiPartParser])
    def image(self, request: Request, pk: str) -> Response:
        """Deliver the picture, with the resolution that the driver really used."""
        scan, given = self.get_object(), self.valid(ScanImageSerializer)
        if not scans.arrive(scan, given["image"].read(), given["dpi"]):
            raise _not_wanted()
        return Response(status=HTTPStatus.NO_CONTENT)

    @extend_schema(responses={204: None})
    @action(["POST"], detail=True, serializer_class=ScanFaultSerializer)
    def fault(self, request: Request, pk: str) -> Response:
        """Say why there is no picture."""
        scan, given = self.get_object(), self.valid(ScanFaultSerializer)
        scans.fail_with(scan, ScannerFault(Fault(given["fault"]), given["detail"]))
        return Response(status=HTTPStatus.NO_CONTENT)


def _not_wanted() -> Refused:
    return Refused("not_wanted", "Nobody is waiting for this scan any more.")

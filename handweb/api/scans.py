from http import HTTPStatus

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from biometrics.extraction import EXTRACTOR_VERSION
from biometrics.matching import crease_picture
from biometrics.reading import lossless_png
from handweb.accounts.roles import Action
from handweb.api.base import Calls, routes
from handweb.api.fields import code_field
from handweb.capture import scans
from handweb.capture.models import Scan
from handweb.capture.viewing import record_view, view_image
from handweb.gallery.hands import drop_sample
from handweb.gallery.models import Sample, StoredTemplate


class ScanSerializer(serializers.ModelSerializer):
    subject = code_field(allow_null=True)
    message = serializers.CharField(source="advice", read_only=True)

    class Meta:
        model = Scan
        fields = [
            *["id", "subject", "source", "state", "progress", "problem", "message"],
            *["dpi", "tagged_dpi", "synthetic", "has_image", "created_at"],
        ]


class Scans(mixins.RetrieveModelMixin, Calls):
    requires = {"*": Action.VIEW_HANDS, "destroy": Action.MANAGE_SUBJECTS}
    queryset = Scan.objects.select_related("subject")
    serializer_class = ScanSerializer

    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def image(self, request: Request, pk: str) -> HttpResponse:
        """The picture, at the size at which it was measured."""
        return HttpResponse(view_image(self.get_object(), self.actor), "image/jpeg")

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def original(self, request: Request, pk: str) -> HttpResponse:
        """A measured scan's pixels at full size, without loss or metadata."""
        scan = self._viewed("scan.png", scan__has_image=True).scan
        return HttpResponse(lossless_png(scan.read_file("original")), "image/png")

    @extend_schema(responses={(200, "image/png"): OpenApiTypes.BINARY})
    @action(["GET"], detail=True)
    def creases(self, request: Request, pk: str) -> HttpResponse:
        """The creases that its template holds."""
        stored = self._viewed("creases", version=EXTRACTOR_VERSION)
        return HttpResponse(crease_picture(stored.template), "image/png")

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], detail=True)
    def outline(self, request: Request, pk: str) -> Response:
        """Contour, chain code, landmarks and measurements, as `handweb inspect` gives them."""
        return Response(self._viewed("outline").outline)

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a scan that a station hasn't delivered yet."""
        scans.cancel(self.get_object())
        return self.answer(self.get_object())

    @extend_schema(responses={204: None})
    def destroy(self, request: Request, pk: str) -> Response:
        """Drop a bad sample from its enrolled hand."""
        drop_sample(get_object_or_404(Sample, scan=self.get_object()), self.actor)
        return Response(status=HTTPStatus.NO_CONTENT)

    def _viewed(self, shown: str, **conditions: object) -> StoredTemplate:
        stored = get_object_or_404(StoredTemplate, scan=self.get_object(), **conditions)
        record_view(stored.scan, self.actor, shown)
        return stored


urlpatterns = routes(scans=Scans)

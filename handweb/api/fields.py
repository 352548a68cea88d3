"""Fields that several groups of calls share."""

from typing import Any

import django_filters as filters
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from biometrics.reading import MAX_DPI, MIN_DPI
from handweb.capture.intake import Origin, Upload
from handweb.capture.models import Station
from handweb.subjects.models import Group, Subject


@extend_schema_field(str)
class ByName(serializers.SlugRelatedField):
    def __init__(self, **options: Any) -> None:
        super().__init__("name", **options)

    def to_internal_value(self, data: Any) -> Any:
        return super().to_internal_value(serializers.CharField().run_validation(data))


def group_field(**options: Any) -> Any:
    return ByName(queryset=Group.objects.all(), required=False, **options)


def code_field(source: str = "subject", **options: Any) -> serializers.CharField:
    """A subject, as the API names them."""
    return serializers.CharField(source=f"{source}.code", read_only=True, **options)


def code_filter() -> filters.CharFilter:
    """Rows of the subject with a code, in any case."""
    return filters.CharFilter(
        method=lambda rows, _, code: rows.filter(subject__in=Subject.objects.with_code(code))
    )


def dpi_field() -> serializers.FloatField:
    return serializers.FloatField(
        min_value=MIN_DPI,
        max_value=MAX_DPI,
        required=False,
        allow_null=True,
        help_text="Give it only if you know it. A file's own tag is never used.",
    )


def image_field(**options: Any) -> serializers.FileField:
    # The extractor names what is wrong with a file, an empty one too.
    return serializers.FileField(allow_empty_file=True, **options)


def as_upload(file: Any, dpi: float | None) -> Upload:
    return Upload(file.read(), file.name, dpi)


class OriginSerializer(serializers.Serializer):
    """Where a scan comes from. `origin` replaces these fields in the validated data."""

    image = image_field(required=False)
    dpi = dpi_field()
    station = ByName(
        queryset=Station.objects.all(), required=False, help_text="Scan there, with no `image`."
    )

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        image, dpi, station = (data.pop(name, None) for name in ("image", "dpi", "station"))
        if (image is None) == (station is None):
            raise serializers.ValidationError({"image": "Send an image, or else name a station."})
        origin: Origin = station or as_upload(image, dpi)
        return data | {"origin": origin}

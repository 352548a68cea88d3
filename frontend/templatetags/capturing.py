from typing import Any

from django import template
from django.template import Context

from biometrics.reading import MAX_DPI, MIN_DPI
from handweb.capture.models import Scan, Source, Station
from handweb.policy.models import MAX_SCANS

register = template.Library()

# Cameras and editors write 72 or 96 whatever the picture shows, and no scanner offers either.
SCANNERS_DPI = (75, 100, 120, 150, 200, 240, 300, 400, 600)


@register.inclusion_tag("capture/control.html", takes_context=True)
def capture_control(context: Context, url: str, side: str = "") -> dict[str, Any]:
    """Posts to `url`, and puts the answer in the page's element `#verdicts`."""
    return {
        **{name: context.get(name) for name in ("can", "demo", "subject")},
        "url": url,
        "side": side,
        "stations": list(Station.objects.filter(enabled=True)),
        "limits": {"min_dpi": MIN_DPI, "max_dpi": MAX_DPI, "files": MAX_SCANS},
    }


@register.filter
def plausible_dpi(scan: Scan | None) -> int | None:
    """A file's tag, if no dpi was stated and it is worth asking the operator to confirm."""
    if not scan or scan.dpi or scan.source != Source.UPLOAD or scan.state != Scan.State.MEASURED:
        return None
    tagged = round(scan.tagged_dpi or 0)
    return tagged if tagged in SCANNERS_DPI else None

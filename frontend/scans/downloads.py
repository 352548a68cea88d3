"""Each layer of the inspector as a file."""

import base64
import io
import json
from collections.abc import Callable
from dataclasses import dataclass
from importlib.resources import files
from itertools import pairwise

from django.template.loader import render_to_string
from PIL import Image, ImageDraw

from biometrics.extraction import FINGERS
from biometrics.tables import write_csv
from frontend.scans.drawing import Drawing


@dataclass(frozen=True)
class Download:
    label: str
    make: Callable[[Drawing], bytes]


def overlay(drawing: Drawing, preview: bytes | None) -> bytes:
    """The inspector's first view, as one file that needs no other."""
    context = {
        "drawing": drawing,
        "picture": preview and f"data:image/jpeg;base64,{base64.b64encode(preview).decode()}",
        "css": files("frontend").joinpath("static/css/overlay.css").read_text("utf-8"),
    }
    return render_to_string("scans/overlay.svg", context).encode()


def mask(drawing: Drawing) -> bytes:
    image = Image.new("1", drawing.outline["size"])
    corners = [(round(x), round(y)) for x, y in drawing.outline["contour"]]
    ImageDraw.Draw(image).polygon(corners, fill=1)
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def contour(drawing: Drawing) -> bytes:
    return write_csv([("x", "y"), *drawing.outline["contour"]])


def landmarks(drawing: Drawing) -> bytes:
    outline = drawing.outline
    names = [
        *(f"{finger}_tip" for finger in FINGERS),
        *(f"{first}_{second}_valley" for first, second in pairwise(FINGERS)),
        *("p1", "p2", "p3", "wrist_thumb_side", "wrist_little_side"),
    ]
    places = outline["tips"] + outline["valleys"] + outline["outer"] + outline["wrist"]
    rows = [(name, *place) for name, place in zip(names, places, strict=True)]
    return write_csv([("landmark", "x", "y"), *rows])


def points(drawing: Drawing) -> bytes:
    rows = [(number, *place) for number, place in enumerate(drawing.outline["points"], 1)]
    return write_csv([("point", "x", "y"), *rows])


def measurements(drawing: Drawing) -> bytes:
    widths = [width for _, finger in drawing.widths for width in finger]
    rows = [(each.name, each.value, each.unit) for each in drawing.measurements + widths]
    return write_csv([("measurement", "value", "unit"), *rows])


def moves(drawing: Drawing) -> bytes:
    return write_csv([("code", "x", "y"), *drawing.chain])


def histogram(drawing: Drawing) -> bytes:
    rows = [(direction.code, direction.name, direction.count) for direction in drawing.directions]
    return write_csv([("code", "direction", "moves"), *rows])


DOWNLOADS = {
    "mask.png": Download("Mask", mask),
    "contour.csv": Download("Contour", contour),
    "landmarks.csv": Download("Landmarks, wrist", landmarks),
    "points.csv": Download("48 points", points),
    "measurements.csv": Download("Measurements", measurements),
    "chain-code.txt": Download("Code string", lambda d: f"{d.outline['chain_code']}\n".encode()),
    "chain-moves.csv": Download("Chain moves", moves),
    "chain-histogram.csv": Download("Histogram", histogram),
    "hand.json": Download("Everything", lambda d: json.dumps(d.outline).encode()),
}

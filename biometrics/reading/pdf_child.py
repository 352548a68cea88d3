"""Draw the PDF on standard input. Answers with a line of JSON, then any pixels as rows of RGB.

This runs as a script, and imports nothing of its package so that it starts quickly.
"""

import json
import math
import sys

import pypdfium2 as pdfium
from pypdfium2 import raw

MAX_MEMORY = 640 * 2**20
POINTS_PER_INCH = 72


def draw(data: bytes, max_pixels: int) -> tuple[object, memoryview | bytes]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code == raw.FPDF_ERR_PASSWORD:
            return "locked", b""
        raise
    if len(document) > 1:
        return "several_pages", b""
    page = document[0]
    images = list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if not images:
        return "no_picture", b""
    largest = max(images, key=lambda image: math.prod(image.get_px_size()))
    a, b, c, d, _, _ = _placing(largest).get()
    scale = math.sqrt(math.prod(largest.get_px_size()) / abs(a * d - b * c))

    # Scanners may store one scan as several bands or layers. White margins are no part of it.
    boxes = [_placing(image).on_rect(0, 0, 1, 1) for image in images]
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    page.set_cropbox(min(lefts), min(bottoms), max(rights), max(tops))
    width, height = (round(side * scale) for side in page.get_size())
    if max(width * height, math.prod(largest.get_px_size())) > max_pixels:
        return "too_large", b""

    for image in images:
        _keep_within_pixels(image)
    bitmap = pdfium.PdfBitmap.new_native(width, height, raw.FPDFBitmap_BGR, rev_byteorder=True)
    bitmap.fill_rect((255, 255, 255, 255), 0, 0, width, height)
    flags = raw.FPDF_REVERSE_BYTE_ORDER | raw.FPDF_RENDER_NO_SMOOTHIMAGE
    raw.FPDF_RenderPageBitmap(bitmap, page, 0, 0, width, height, 0, flags)
    header = {"width": width, "height": height, "dpi": round(scale * POINTS_PER_INCH)}
    return header, memoryview(bitmap.buffer)


def _keep_within_pixels(image: pdfium.PdfImage) -> None:
    """PDFium rounds an image's edges outwards, so the least error would stretch it by a pixel."""
    x, y = (0.1 / side for side in image.get_px_size())
    image.set_matrix(
        pdfium.PdfMatrix(1 - 2 * x, 0, 0, 1 - 2 * y, x, y).multiply(image.get_matrix())
    )


def _placing(thing: pdfium.PdfObject) -> pdfium.PdfMatrix:
    """From an image's unit square to the page, through any forms that hold it."""
    matrix = thing.get_matrix()
    return matrix.multiply(_placing(thing.container)) if thing.container else matrix


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        inherited = resource.getrlimit(resource.RLIMIT_AS)[0]
        if not 0 < inherited < MAX_MEMORY:
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    answer, pixels = draw(sys.stdin.buffer.read(), int(sys.argv[1]))
    sys.stdout.buffer.write(json.dumps(answer).encode() + b"\n")
    sys.stdout.buffer.write(pixels)

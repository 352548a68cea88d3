"""Recognise a file by its contents, and decode it. Names and extensions play no part."""

import io
import math
import re
import warnings
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageSequence

from biometrics.problems import Problem, Unusable
from biometrics.reading.limits import check_size, reduction_for, several_pages, too_many_pixels
from biometrics.reading.pdf import render_page
from biometrics.reading.picture import Picture, leftover

SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "WebP": rb"RIFF....WEBP",
    "PNM": rb"P[1-6]\s+[#\d]",
    "HEIC": rb"....ftyp(hei[cxms]|hev[cx]|m[is]f1)",
    "PDF": rb".{0,1024}?%PDF-\d",
}
PILLOW_FORMATS = {"WebP": "WEBP", "PNM": "PPM"}
TIFF_THUMBNAIL_OR_MASK = 0b101
MAX_TIFF_THUMBNAILS = 16

# Pillow warns of damaged metadata, which is ignored here, and of sizes that are refused here.
warnings.filterwarnings("ignore", module=r"PIL\.(Image|TiffImagePlugin|JpegImagePlugin)$")


def decode(data: bytes, exact: bool) -> Picture:
    kind = _recognise(data)
    try:
        if kind == "HEIC":
            return _heic(data)
        if kind == "PDF":
            pixels, dpi = render_page(data)
            return Picture(pixels, (pixels.shape[1], pixels.shape[0]), tagged_dpi=dpi)
        image = Image.open(io.BytesIO(data), formats=[PILLOW_FORMATS.get(kind, kind)])
        check_size(*image.size)
        if kind == "JPEG":
            return _jpeg(image, data, exact)
        if _has_several_pages(image):
            raise several_pages()
        if kind == "WebP":
            return _described(image, _by_opencv(data))
        if kind == "PNM":
            return _pnm(image, data)
        image.load()
        return _described(image, ~np.asarray(image) if _is_left_negative(image) else image)
    except Unusable:
        raise
    except (Image.DecompressionBombError, MemoryError) as error:
        raise too_many_pixels() from error
    except Exception as error:  # Decoders raise a dozen kinds of error on damaged files.
        raise Unusable(
            Problem.TRUNCATED,
            f"This {kind} file is cut short or damaged. Copy or save it again.",
        ) from error


def _recognise(data: bytes) -> str:
    for kind, signature in SIGNATURES.items():
        if re.match(signature, data, re.DOTALL):
            return kind
    *others, last = SIGNATURES
    cause = "is not an image of a kind that can be read" if data else "is empty"
    raise Unusable(
        Problem.NOT_AN_IMAGE, f"This file {cause}. Save the scan as {', '.join(others)} or {last}."
    )


def _jpeg(image: ImageFile.ImageFile, data: bytes, exact: bool) -> Picture:
    """Further pictures in a JPEG are a phone's previews and depth maps, not pages."""
    # An interrupted copy can leave zeros in place of the end, and zeros decode without an error.
    if data.endswith(bytes(64)) and data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):
        raise EOFError
    picture = _described(image, image)
    if not exact:
        reduction = reduction_for(*image.size)
        scale = math.gcd(8, reduction, *leftover(image.size, picture.orientation, reduction))
        image.draft(None, (image.width // scale, image.height // scale))
        picture = replace(picture, prereduced=round(picture.size[0] / image.width))
    image.load()
    return picture


def _pnm(image: ImageFile.ImageFile, data: bytes) -> Picture:
    """Pillow reads text and 16-bit colour with a loop in Python, which takes minutes on a page."""
    decoder, _, offset, arguments = image.tile[0]
    if decoder == "ppm_plain":
        return Picture(_by_opencv(data), image.size)
    if decoder == "ppm" and isinstance(arguments, tuple):
        white = arguments[-1]
        shape = (image.height, image.width, *([3] if image.mode == "RGB" else []))
        samples = np.frombuffer(data, ">u2" if white > 255 else "u1", math.prod(shape), offset)
        return Picture(samples.reshape(shape), image.size, white=white)
    image.load()
    return Picture(image, image.size)


def _heic(data: bytes) -> Picture:
    """libheif turns the picture upright itself."""
    import pillow_heif  # Slow to import, and seldom needed.

    file = pillow_heif.open_heif(io.BytesIO(data))
    if len(file) > 1:
        raise several_pages()
    check_size(*file.size)
    return Picture(np.asarray(file), file.size)


def _by_opencv(data: bytes) -> NDArray:
    """For WebP this holds one copy of the pixels, where Pillow holds four."""
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise EOFError
    if pixels.ndim == 3:
        swap = cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA
        for row in range(0, len(pixels), 256):
            pixels[row : row + 256] = cv2.cvtColor(pixels[row : row + 256], swap)
    return pixels


def _described(image: Image.Image, stored: Image.Image | NDArray) -> Picture:
    """Pillow turns a TIFF upright as it loads, and then reports no orientation."""
    orientation, dpi = 1, None
    with suppress(Exception):  # Damaged metadata is no reason to refuse whole pixels.
        orientation = int(image.getexif().get(ExifTags.Base.Orientation, 1))
    with suppress(Exception):
        dpi = round(float(image.info["dpi"][0]))
    return Picture(stored, image.size, orientation, dpi if dpi and dpi > 1 else None)


def _is_left_negative(image: Image.Image) -> bool:
    """A grey TIFF may say that zero is white. Pillow heeds that at 8 bits, and not at 16."""
    return (
        image.mode == "I;16" and image.getexif().get(ExifTags.Base.PhotometricInterpretation) == 0
    )


def _has_several_pages(image: Image.Image) -> bool:
    """Leaves a TIFF at its one page, which some scanners store with a thumbnail."""
    if not getattr(image, "is_animated", False):
        return False
    if image.format != "TIFF":
        return True
    pages = [
        frame.tell()
        for frame in islice(ImageSequence.Iterator(image), MAX_TIFF_THUMBNAILS)
        if not frame.getexif().get(ExifTags.Base.NewSubfileType, 0) & TIFF_THUMBNAIL_OR_MASK
    ]
    image.seek(pages[0])
    check_size(*image.size)
    return len(pages) > 1

"""One picture, saved in the ways that people and their scanners save it."""

import io

import cv2
import numpy as np
import pillow_heif
import tifffile
from PIL import ExifTags, Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

# What a camera stores, for each EXIF orientation, of a picture that is upright when shown.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def saved(pixels, kind, mode=None, **options):
    image = Image.fromarray(pixels)
    (image.convert(mode) if mode else image).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def turned(pixels, kind, orientation, **options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    stored = np.asarray(Image.fromarray(pixels).transpose(STORED_AS[orientation]))
    return saved(stored, kind, exif=exif, **options)


def palette_png(pixels):
    Image.fromarray(pixels).quantize().save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def deep(pixels, white=65535):
    return np.rint(np.arange(256) * (white / 255)).astype(np.uint16)[pixels]


def by_opencv(pixels, extension, *options):
    return cv2.imencode(extension, pixels[..., ::-1], options)[1].tobytes()


def pnm(pixels, white):
    kind = 5 if pixels.ndim == 2 else 6
    header = f"P{kind}\n# SANE data follows\n{pixels.shape[1]} {pixels.shape[0]}\n{white}\n"
    return header.encode() + deep(pixels, white).astype(">u2").tobytes()


def tiff(pixels, **options):
    tifffile.imwrite(file := io.BytesIO(), pixels, **options)
    return file.getvalue()


def tiff_after_thumbnail(pixels):
    with tifffile.TiffWriter(file := io.BytesIO()) as writer:
        writer.write(pixels[::2, ::2], subfiletype=1)
        writer.write(pixels)
    return file.getvalue()


def heic(*pictures):
    container = pillow_heif.HeifFile()
    for pixels in pictures:
        container.add_from_pillow(Image.fromarray(pixels))
    container.save(file := io.BytesIO(), quality=80, enc_params={"preset": "ultrafast"})
    return file.getvalue()


def pdf(pixels, margin=0, bands=1, rotation=0, in_form=False, **options):
    """Lossless, at 150 dpi."""
    stored = np.rot90(pixels, rotation // 90)
    height, width = np.array(stored.shape[:2]) * 0.48
    size = (width + 2 * margin, height + 2 * margin)
    canvas = Canvas(file := io.BytesIO(), size[::-1] if rotation % 180 else size, **options)
    canvas.setPageRotation(rotation)
    if in_form:
        canvas.beginForm("scan")
    else:
        canvas.translate(margin, margin)
    for band in np.array_split(stored, bands):
        height -= len(band) * 0.48
        canvas.drawImage(ImageReader(Image.fromarray(band)), 0, height, width, len(band) * 0.48)
    if in_form:
        canvas.endForm()
        canvas.translate(margin, margin)
        canvas.doForm("scan")
    canvas.save()
    return file.getvalue()


LOSSLESS = {
    "PNG": lambda p: saved(p, "PNG", compress_level=1),
    "PNG with alpha": lambda p: saved(p, "PNG", "RGBA", compress_level=1),
    "PNG, 16-bit": lambda p: by_opencv(deep(p), ".png"),
    "TIFF": lambda p: saved(p, "TIFF"),
    "TIFF, LZW": lambda p: saved(p, "TIFF", compression="tiff_lzw"),
    "TIFF, 16-bit": lambda p: tiff(deep(p)),
    "TIFF, 16-bit LZW": lambda p: by_opencv(deep(p), ".tif"),
    "TIFF, big-endian": lambda p: tiff(deep(p), byteorder=">"),
    "TIFF, tiled": lambda p: tiff(p, tile=(64, 64), compression="zlib"),
    "TIFF with a thumbnail": tiff_after_thumbnail,
    "BMP": lambda p: saved(p, "BMP"),
    "WebP, lossless": lambda p: saved(p, "WEBP", lossless=True, method=0, quality=0),
    "PNM": lambda p: saved(p, "PPM"),
    "PNM, 16-bit": lambda p: pnm(p, 65535),
    "PNM, 10-bit": lambda p: pnm(p, 1023),
    "PNM as text": lambda p: by_opencv(p, ".ppm", cv2.IMWRITE_PXM_BINARY, 0),
    "PDF": pdf,
    "PDF with margins": lambda p: pdf(p, margin=36.3),
    "PDF in bands": lambda p: pdf(p, bands=3),
    "PDF, turned": lambda p: pdf(p, rotation=90),
    "PDF with a form": lambda p: pdf(p, margin=20, in_form=True),
}
GREY = {
    "PNG as RGB": lambda p: saved(p, "PNG", "RGB"),
    "PNG with alpha": lambda p: saved(p, "PNG", "LA"),
    "PNG, palette": lambda p: saved(p, "PNG", "P"),
    "PNG, 16-bit": lambda p: saved(deep(p), "PNG"),
    "TIFF, 16-bit LZW": lambda p: saved(deep(p), "TIFF", compression="tiff_lzw"),
    "TIFF, big-endian": lambda p: tiff(deep(p), byteorder=">"),
    "TIFF, 12 bits in 16": lambda p: tiff(deep(p, 4095)),
    "TIFF, floating point": lambda p: tiff(p.astype(np.float32) / 255),
    "TIFF, white is zero": lambda p: tiff(255 - p, photometric="miniswhite"),
    "TIFF, 16-bit, white is zero": lambda p: tiff(deep(255 - p), photometric="miniswhite"),
    "BMP": lambda p: saved(p, "BMP"),
    "PNM, 16-bit": lambda p: pnm(p, 65535),
    "PNM, 12-bit": lambda p: pnm(p, 4095),
}
LOSSY = {
    "JPEG": lambda p: saved(p, "JPEG", quality=90),
    "JPEG, progressive": lambda p: saved(p, "JPEG", quality=90, progressive=True, subsampling=0),
    "JPEG, CMYK": lambda p: saved(p, "JPEG", "CMYK", quality=90),
    "JPEG, turned": lambda p: turned(p, "JPEG", 6, quality=90),
    "JPEG with a preview": lambda p: saved(
        p, "MPO", quality=90, save_all=True, append_images=[Image.fromarray(p[::2, ::2])]
    ),
    "PNG, palette": palette_png,
    "WebP": lambda p: saved(p, "WEBP", quality=90, method=0),
    "HEIC": heic,
    "PDF holding a JPEG": lambda p: saved(p, "PDF", resolution=150, quality=90),
}

import io

import numpy as np
import pillow_heif
import pytest
from PIL import ExifTags, Image

from biometrics.extraction import extract
from biometrics.reading import find_images, lossless_png, preview_jpeg, read_scan
from biometrics.synthetic import SyntheticHand
from tests.biometrics.reading.files import GREY, LOSSLESS, LOSSY, STORED_AS, saved, turned

HAND = SyntheticHand(5).scan(1, dpi=60).pixels
PALM = np.ascontiguousarray(HAND[250:451, 150:311])
# Reduced by four, with rows and columns left over.
LONG = np.random.default_rng(0).integers(256, size=(67, 3843, 3), dtype=np.uint8)


def lengths(data, dpi):
    measurements = extract(read_scan(data, dpi)).measurements
    return [value for name, value in measurements.items() if name.endswith("_length")]


@pytest.mark.parametrize("kind", LOSSLESS)
def test_a_lossless_file_gives_the_very_pixels(kind):
    assert np.array_equal(read_scan(LOSSLESS[kind](PALM)).pixels, PALM)


@pytest.mark.parametrize("kind", GREY)
def test_a_grey_file_gives_the_very_pixels(kind):
    assert np.array_equal(read_scan(GREY[kind](PALM[..., 0])).pixels, PALM[..., 0])


@pytest.mark.parametrize("kind", LOSSY)
def test_a_lossy_file_gives_the_lengths_of_a_clean_scan(kind):
    clean = lengths(saved(HAND, "BMP"), 60)
    assert lengths(LOSSY[kind](HAND), 60) == pytest.approx(clean, rel=0.01)


@pytest.mark.parametrize("dpi", [50, 75, 150, 200, 300])
def test_lengths_are_the_same_at_any_resolution(dpi):
    hand = SyntheticHand(5)
    usual = lengths(hand.scan(1).jpeg(), 100)
    assert lengths(hand.scan(1, dpi).jpeg(), dpi) == pytest.approx(usual, rel=0.015)


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("kind", ["PNG", "TIFF", "WEBP"])
def test_every_exif_orientation_comes_out_upright(kind, orientation):
    upright = read_scan(saved(LONG, "BMP"), exact=True)
    scan = read_scan(turned(LONG, kind, orientation, lossless=True, method=0), exact=True)
    assert (scan.reduction, scan.size, scan.digest) == (4, (3840, 64), upright.digest)


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("width", [3841, 3842, 3844])
def test_the_quick_reading_of_a_jpeg_lines_up_with_the_exact_one(orientation, width):
    data = turned(np.resize(LONG[..., 0], (68, width)), "JPEG", orientation)
    quick, exact = read_scan(data).pixels, read_scan(data, exact=True).pixels
    assert np.abs(quick.astype(int) - exact).mean() < 1.5


@pytest.mark.parametrize("orientation", [3, 6, 7])
def test_a_turned_heic_comes_out_upright(orientation):
    stored = Image.fromarray(PALM[:200, :160]).transpose(STORED_AS[orientation])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    pillow_heif.from_pillow(stored).save(file := io.BytesIO(), quality=90, exif=exif.tobytes())
    pixels = read_scan(file.getvalue()).pixels
    assert np.abs(pixels.astype(int) - PALM[:200, :160]).mean() < 3


def test_a_jpeg_and_its_lossless_copy_have_one_digest_and_another_picture_has_another():
    jpeg = turned(LONG, "JPEG", 6, comment="Taken at home")
    copy = lossless_png(jpeg)
    assert Image.open(io.BytesIO(copy)).size == (3843, 67)
    assert Image.open(io.BytesIO(copy)).info == {}
    assert read_scan(copy, exact=True).digest == read_scan(jpeg, exact=True).digest
    assert read_scan(copy, exact=True).digest != read_scan(saved(LONG, "BMP"), exact=True).digest


def test_what_is_transparent_is_black():
    cut_out = np.dstack([PALM, np.full(PALM.shape[:2], 255, np.uint8)])
    cut_out[:50, :, 3] = 0
    for data in (saved(cut_out, "PNG"), saved(cut_out, "WEBP", lossless=True)):
        pixels = read_scan(data).pixels
        assert not pixels[:50].any()
        assert np.array_equal(pixels[50:], PALM[50:])


@pytest.mark.parametrize(("tag", "shown"), [({}, None), ({"dpi": (72, 72)}, 72)])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF"])
def test_a_dpi_tag_is_shown_and_never_taken_for_the_scale(kind, tag, shown):
    scan = read_scan(saved(PALM, kind, **tag))
    assert (scan.dpi, scan.tagged_dpi) == (None, shown)


@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_damaged_exif_is_ignored():
    data = saved(PALM, "JPEG", exif=b"Exif\0\0II*\0\xff\xff\xff\x7f")
    assert np.array_equal(read_scan(data).pixels, read_scan(saved(PALM, "JPEG")).pixels)


def test_names_and_extensions_play_no_part(tmp_path):
    names = ["SCAN.JPG", "no extension", "рука.tif", "手 1.pdf", "يد.png"]
    for name in [*names, "labels.csv", ".DS_Store", "Thumbs.db", "._SCAN.JPG"]:
        (tmp_path / name).write_bytes(saved(PALM, "PNG"))
    found = find_images([tmp_path])
    assert [path.name for path in found] == sorted(names)
    assert all(np.array_equal(read_scan(path).pixels, PALM) for path in found)


def test_a_preview_shows_the_scan_in_its_colours_and_leaves_it_unchanged():
    scan = read_scan(saved(PALM, "BMP"))
    shown = np.asarray(Image.open(io.BytesIO(preview_jpeg(scan))))
    assert np.abs(shown.astype(int) - PALM).mean() < 3
    assert np.array_equal(scan.pixels, PALM)

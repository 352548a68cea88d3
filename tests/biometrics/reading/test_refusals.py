import io
from contextlib import suppress
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

from biometrics.problems import Problem, Unusable
from biometrics.reading import MAX_BYTES, read_scan
from biometrics.synthetic import SyntheticHand
from tests.biometrics.reading.files import GREY, LOSSLESS, LOSSY, heic, pdf, saved

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin", "ignore:::PIL.Image")

PICTURE = np.ascontiguousarray(SyntheticHand(5).scan(1, dpi=50).pixels[::6, ::6])
WRITERS = {
    **LOSSLESS,
    **LOSSY,
    **{f"grey {kind}": lambda p, write=write: write(p[..., 0]) for kind, write in GREY.items()},
}
# Each PDF costs a process.
QUICK_KINDS = [kind for kind in WRITERS if "PDF" not in kind]


@cache
def sample(kind):
    return WRITERS[kind](PICTURE)


def refusal(source):
    with pytest.raises(Unusable) as caught:
        read_scan(source)
    return caught.value


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("share", [0.1, 0.6])
def test_a_file_that_is_cut_short_is_called_truncated(kind, share):
    data = sample(kind)
    assert refusal(data[: int(len(data) * share)]).problem is Problem.TRUNCATED


def test_a_jpeg_whose_end_is_zeros_is_called_truncated():
    data = sample("JPEG")
    assert refusal(data[:-500] + bytes(50_000)).problem is Problem.TRUNCATED
    assert read_scan(data + bytes(50_000)).pixels.shape == PICTURE.shape


@pytest.mark.parametrize(
    "data",
    [b"", b"code,name\n", b"BMI,height,weight,age\n", b"PK\3\4", b"<svg/>", b"%!PS-Adobe-3.0"],
)
def test_other_files_are_not_images(data):
    assert refusal(data).problem is Problem.NOT_AN_IMAGE


def test_a_file_that_cannot_be_opened_says_why(tmp_path):
    assert "No such file" in refusal(tmp_path / "gone.png").advice


@pytest.mark.parametrize("kind", ["TIFF", "PDF", "PNG", "WEBP", "HEIC"])
def test_several_pages_are_refused(kind):
    second = 255 - PICTURE
    if kind == "HEIC":
        data = heic(PICTURE, second)
    else:
        data = saved(PICTURE, kind, save_all=True, append_images=[Image.fromarray(second)])
    assert refusal(data).problem is Problem.SEVERAL_PAGES


def test_a_pdf_of_text_or_with_a_password_says_so():
    canvas = Canvas(letter := io.BytesIO())
    canvas.drawString(100, 100, "Consent form")
    canvas.save()
    assert "no scanned picture" in refusal(letter.getvalue()).advice
    assert "password" in refusal(pdf(PICTURE, encrypt="secret")).advice


@pytest.mark.parametrize("shape", [(1, 1), (15, 400), (20, 5000)])
def test_a_speck_or_a_sliver_is_too_small(shape):
    assert refusal(saved(np.zeros(shape, np.uint8), "PNG")).problem is Problem.TOO_SMALL


@pytest.mark.parametrize("side", [7072, 12_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header_alone(side):
    assert refusal(f"P5 {side} {side} 255 ".encode()).problem is Problem.TOO_LARGE


def test_too_many_bytes_are_refused_unread(tmp_path):
    with (tmp_path / "huge.tif").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    assert refusal(tmp_path / "huge.tif").problem is Problem.TOO_LARGE


@st.composite
def damaged(draw, kinds):
    data = bytearray(sample(draw(st.sampled_from(kinds))))
    # Headers and directories, where damage does most, lie at the two ends.
    places = st.integers(0, 300) | st.integers(-300, -1) | st.integers(0, len(data))
    for place, patch in draw(st.lists(st.tuples(places, st.binary(max_size=4)), max_size=6)):
        data[place : place + len(patch)] = patch
    return bytes(data[: draw(st.none() | places)])


def reads_or_refuses(data, exact):
    with suppress(Unusable):
        pixels = read_scan(data, exact=exact).pixels
        assert pixels.dtype == np.uint8
        assert pixels.shape[2:] in [(), (3,)]
        assert 16 <= min(pixels.shape[:2]) <= max(pixels.shape[:2]) <= 1280


@settings(max_examples=600)
@given(damaged(QUICK_KINDS) | st.binary(), st.booleans())
def test_nothing_but_a_named_refusal_is_ever_raised(data, exact):
    reads_or_refuses(data, exact)


@pytest.mark.slow
@given(damaged(["PDF", "PDF in bands", "PDF holding a JPEG"]))
def test_nothing_but_a_named_refusal_is_raised_for_a_pdf(data):
    reads_or_refuses(data, exact=True)

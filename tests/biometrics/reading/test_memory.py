"""Large and hostile files, each read by a process of its own under a cap on its memory."""

import subprocess
import sys
import zlib
from functools import cache

import cv2
import numpy as np
import pytest

from biometrics.synthetic import SyntheticHand
from tests.biometrics.reading.files import LOSSLESS, LOSSY, saved

# The peak comes from /proc, since getrusage's starts from that of the process that forked.
READ_AND_MEASURE = """
import pathlib, re, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
from biometrics.extraction import extract
from biometrics.problems import Unusable
from biometrics.reading import read_scan
try:
    print(extract(read_scan(pathlib.Path(sys.argv[1]), 600, exact=True)).side)
except Unusable as refusal:
    print(refusal.problem)
print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""
WRITERS = LOSSLESS | LOSSY
HEAVIEST = [
    "JPEG, progressive",
    "JPEG, CMYK",
    "JPEG, turned",
    "PNG with alpha",
    "PNG, 16-bit",
    "TIFF, 16-bit",
    "TIFF, 16-bit LZW",
    "BMP",
    "WebP, lossless",
    "PNM, 16-bit",
    "HEIC",
    "PDF holding a JPEG",
]


@cache
def a4_at_600_dpi():
    return cv2.resize(SyntheticHand(5).scan(1, dpi=200).pixels, (4961, 7016))


def outcome_and_megabytes(data, folder):
    (path := folder / "scan").write_bytes(data)
    output = subprocess.check_output([sys.executable, "-c", READ_AND_MEASURE, path], text=True)
    path.unlink()
    outcome, kibibytes = output.split()
    return outcome, int(kibibytes) * 1024 / 1e6


@pytest.mark.parametrize(
    "kind", ["JPEG", *(pytest.param(kind, marks=pytest.mark.slow) for kind in HEAVIEST)]
)
def test_a4_at_600_dpi_is_measured_in_under_500_mb(kind, tmp_path):
    outcome, megabytes = outcome_and_megabytes(WRITERS[kind](a4_at_600_dpi()), tmp_path)
    print(f"{kind}: {megabytes:.0f} MB")
    assert outcome == "right"
    assert megabytes < 500


@pytest.mark.parametrize("kind", ["PNG", "PDF"])
def test_a_small_file_of_too_many_pixels_is_refused_undecoded(kind, tmp_path):
    data = saved(np.zeros((8000, 8000), bool), kind)
    outcome, megabytes = outcome_and_megabytes(data, tmp_path)
    assert outcome == "too_large"
    assert megabytes < 150


@pytest.mark.slow
def test_a_pdf_that_unpacks_without_bound_is_refused(tmp_path):
    packer = zlib.compressobj(1)
    stream = b"".join(packer.compress(b" " * 2**20) for _ in range(900)) + packer.flush()
    data = (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%b\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>\n%%%%EOF"
    ) % (len(stream), stream)
    assert outcome_and_megabytes(data, tmp_path)[0] == "too_large"

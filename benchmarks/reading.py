"""From a file's bytes to a Scan, for a camera's JPEG and for a page in each format."""

from functools import partial

from benchmarks.unit import camera_images, median_seconds, report
from biometrics.reading import read_scan
from biometrics.synthetic import SyntheticHand
from tests.biometrics.reading.files import LOSSLESS, LOSSY

# A PDF is left out because its processor time is spent in a child.
KINDS = ["JPEG", "PNG", "TIFF, LZW", "BMP", "WebP", "PNM, 16-bit", "HEIC"]


def main() -> None:
    photographs = [path.read_bytes() for path in camera_images()[::6]]
    report("A camera's JPEG, exactly", median_seconds(partial(read_scan, exact=True), photographs))
    report("A camera's JPEG", median_seconds(read_scan, photographs))
    for dpi in (150, 480):
        pixels = SyntheticHand(1).scan(1, dpi).pixels
        for kind in KINDS:
            data = (LOSSLESS | LOSSY)[kind](pixels)
            report(f"A page at {dpi} dpi: {kind}", median_seconds(read_scan, [data] * 3))


if __name__ == "__main__":
    main()

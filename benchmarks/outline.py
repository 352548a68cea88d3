"""A whole template, beside the outline alone that scikit-image gives in the usual way."""

from pathlib import Path

import numpy as np
from PIL import Image
from skimage import filters, measure

from benchmarks.unit import camera_images, median_seconds, report
from biometrics.matching import Template


def plain_outline(path: Path) -> np.ndarray:
    grey = filters.gaussian(np.asarray(Image.open(path).convert("L")))
    return max(measure.find_contours(grey, filters.threshold_otsu(grey)), key=len)


if __name__ == "__main__":
    images = camera_images()[::6]
    ours, theirs = median_seconds(Template.read, images), median_seconds(plain_outline, images)
    report("File to template", ours, 3)
    report("File to outline, by scikit-image", theirs)
    print(f"{theirs / ours:.1f} times as fast")

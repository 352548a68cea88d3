"""From file to template, comparing templates, and the whole `handweb compare` command."""

import resource
import subprocess
import sys
from pathlib import Path

from benchmarks.unit import camera_images, median_seconds, report
from biometrics.matching import MATCHERS, Parameters, Template
from tests.needs import HANDS
from tests.real_hands.sets import samples_of

HANDWEB = Path(sys.executable).with_name("handweb")


def command_seconds(*arguments: Path | str) -> float:
    """The processor time of one whole process."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    done = subprocess.run([HANDWEB, "compare", "--csv", *arguments], capture_output=True)
    if done.returncode > 1 or not done.stdout:
        sys.exit(done.stderr.decode())
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main() -> None:
    images = camera_images()
    report("File to template, camera", median_seconds(Template.read, images[::6]), 3)
    scans = sorted((HANDS / "flatbed").glob("*.tif"))
    report("File to template, flatbed", median_seconds(Template.read, scans), 3)

    templates = [sample.template for sample in samples_of("camera")]
    print(f"A template takes {len(templates[0].to_bytes()):,} bytes.")
    for name, kind in MATCHERS.items():
        matcher = kind(Parameters.shipped())
        for count, bar in (4, 0.04), (200, 0.015):
            seconds = median_seconds(
                lambda probe, m=matcher, n=count: m.score(probe, templates[:n]), templates[::10]
            )
            report(f"One comparison by {name}, against {count} samples", seconds / count, bar)

    two = sorted(command_seconds(*images[:2]) for _ in range(5))[2]
    report("handweb compare of two files, whole process", two, 100)
    each = command_seconds(HANDS / "camera") / len(images)
    report(f"handweb compare of {len(images)} files, for each", each, 6)


if __name__ == "__main__":
    main()

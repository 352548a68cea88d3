"""Time and peak memory of `handweb evaluate` on synthetic hands, which show cost, not accuracy.

python -m benchmarks.evaluation FOLDER [--people 500] [options of handweb evaluate]
"""

import resource
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from biometrics.synthetic import SyntheticHand

DPI = 100
BAR_MB = 2000


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated images are kept")
    parser.add_argument("--people", type=int, default=500)
    parser.add_argument("--scans", type=int, default=10)
    options, passed_on = parser.parse_known_args()
    folder = options.folder / f"{options.people}x{options.scans}"
    folder.mkdir(parents=True, exist_ok=True)
    for person in range(options.people):
        hand = SyntheticHand(person)
        for scan in range(options.scans):
            if not (file := folder / f"{person}_{scan}.jpg").exists():
                file.write_bytes(hand.scan(scan, DPI).jpeg())

    command = [Path(sys.executable).with_name("handweb"), "evaluate", folder, "--dpi", str(DPI)]
    with tempfile.TemporaryDirectory() as out:
        if subprocess.run([*command, "--out", out, *passed_on]).returncode > 1:
            return 1
        scores = Path(out, "scores.csv").stat().st_size / 1e6
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * 1024 / 1e6
    print(
        f"{options.people * options.scans:,} images: {used.ru_utime + used.ru_stime:.0f} s of "
        f"processor time, {peak:.0f} MB at the peak (bar: {BAR_MB}), {scores:.0f} MB of scores"
    )
    return int(peak > BAR_MB)


if __name__ == "__main__":
    sys.exit(main())

"""Enrolling a folder through a running site, beside the library's own rate on the same cores.

The site should reach 60% of it. Usage: python -m benchmarks.bulk_enrolment [PEOPLE...]
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from biometrics.extraction import extract
from biometrics.matching import Template
from biometrics.reading import read_scan
from biometrics.synthetic import SyntheticHand
from tests.live import LiveSite

SCANS = 4
DPI = 150
CORES = 2  # As many as an import uses.
SAMPLE = 200


def write_scans(folder: Path, person: int) -> None:
    hand = SyntheticHand(person)
    for number in range(SCANS):
        (folder / f"P{person}_{number}.jpg").write_bytes(hand.scan(number, DPI).jpeg())


def quickest(path: Path) -> None:
    """As `handweb compare` reads a file: a JPEG is decoded at half size."""
    Template.read(path, DPI)


def as_stored(path: Path) -> None:
    """All that a site keeps. Refusing replays takes a hash of the exact pixels."""
    hand = extract(read_scan(path, DPI, exact=True))
    Template.of(hand).to_bytes()
    hand.as_json()


def processor_seconds(work: Callable[[Path], None], path: Path) -> float:
    start = time.process_time()
    work(path)
    return time.process_time() - start


def site_seconds(site: LiveSite) -> float:
    """The processor time that the site's living processes have used."""
    ticks = 0
    for stat in Path("/proc").glob("[0-9]*/stat"):
        try:
            fields = stat.read_text().rpartition(")")[2].split()
        except OSError:
            continue
        ticks += (int(fields[11]) + int(fields[12])) * (int(fields[3]) == site.process.pid)
    return ticks / os.sysconf("SC_CLK_TCK")


def rates(images: int, clock: float, processor: float) -> tuple[float, float]:
    """Images a second by the clock, and by processor time, which other programs disturb less."""
    return images / clock, images / processor * CORES


def measure(people: int, work: Path) -> None:
    (folder := work / "scans").mkdir()
    with ProcessPoolExecutor(CORES) as pool:
        list(pool.map(write_scans, [folder] * people, range(people)))
        images = sorted(folder.iterdir())
        sample, library = images[:SAMPLE], {}
        list(pool.map(as_stored, sample[:10]))
        for way in (quickest, as_stored):
            start = time.monotonic()
            used = sum(pool.map(partial(processor_seconds, way), sample, chunksize=10))
            library[way.__name__] = rates(len(sample), time.monotonic() - start, used)

    with LiveSite(work) as site:
        api = site.api()
        files = [("files", (path.name, path.read_bytes())) for path in images]
        start, used = time.monotonic(), site_seconds(site)
        address = api.post("imports/", {"consented": True, "dpi": DPI}, files=files).json()["id"]
        stored = time.monotonic() - start
        # Starting one that is running only waits for it.
        while (batch := api.post(f"imports/{address}/start/").json())["state"] == "running":
            pass
        clock, processor = time.monotonic() - start, site_seconds(site) - used

    print(f"{people:,} people, {len(images):,} images: {batch['tally']['files']}")
    print(f"  upload and preview took {stored:.1f} s of {clock:.1f}")
    ours = rates(len(images), clock, processor)
    print(f"  {'images a second':20}{'by the clock':>16}{'by processor time':>24}")
    print(f"  {'site':20}{ours[0]:16.1f}{ours[1]:24.1f}")
    for name, theirs in library.items():
        cells = [f"{rate:.1f} ({own / rate:.0%})" for own, rate in zip(ours, theirs, strict=True)]
        print(f"  {'library, ' + name:20}{cells[0]:>16}{cells[1]:>24}", flush=True)


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    for people in map(int, sys.argv[1:] or (50, 500)):
        with tempfile.TemporaryDirectory() as work:
            measure(people, Path(work))


if __name__ == "__main__":
    main()

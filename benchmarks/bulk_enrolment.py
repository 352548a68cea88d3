"""Enrolling a folder through a running site, beside the library's own rate on the same cores.

python -m benchmarks.bulk_enrolment [PEOPLE...]
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from biometrics.matching import Template
from biometrics.synthetic import SyntheticHand
from tests.live import LiveSite

SCANS = 4
DPI = 150
CORES = 2  # As many as an import uses.
BAR = 0.6


def write_scans(folder: Path, person: int) -> None:
    hand = SyntheticHand(person)
    for number in range(SCANS):
        (folder / f"P{person}_{number}.jpg").write_bytes(hand.scan(number, DPI).jpeg())


def extract(path: Path) -> float:
    start = time.process_time()
    Template.read(path, DPI)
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


def measure(people: int, work: Path) -> None:
    (folder := work / "scans").mkdir()
    with ProcessPoolExecutor(CORES) as pool:
        list(pool.map(write_scans, [folder] * people, range(people)))
        images = sorted(folder.iterdir())
        list(pool.map(extract, images[:10]))
        start = time.monotonic()
        library_processor = sum(pool.map(extract, images, chunksize=10))
        library_clock = time.monotonic() - start

    with LiveSite(work) as site:
        api = site.api()
        files = [("files", (path.name, path.read_bytes())) for path in images]
        start, used = time.monotonic(), site_seconds(site)
        address = api.post("imports/", {"consented": True, "dpi": DPI}, files=files).json()["id"]
        stored = time.monotonic() - start
        batch = api.post(f"imports/{address}/start/").json()
        while batch["state"] == "running":
            time.sleep(0.25)
            batch = api.get(f"imports/{address}/").json()
        clock, processor = time.monotonic() - start, site_seconds(site) - used

    print(f"{people:,} people, {len(images):,} images: {batch['tally']['files']}")
    print(f"  upload and preview took {stored:.1f} s of {clock:.1f}")
    for name, library, ours in (
        ("by the clock", library_clock, clock),
        ("by processor time", library_processor / CORES, processor / CORES),
    ):
        rates = f"library {len(images) / library:5.1f}, site {len(images) / ours:5.1f} images/s"
        print(f"  {name:18}{rates}: {library / ours:.0%} of at least {BAR:.0%}", flush=True)


def main() -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:CORES])
    for people in map(int, sys.argv[1:] or (100, 1000)):
        with tempfile.TemporaryDirectory() as work:
            measure(people, Path(work))


if __name__ == "__main__":
    main()

"""Times calls and pages on a real site, at each size of gallery.

    python -m benchmarks.site embedded|compose [SUBJECTS...]

Five real people from `camera/` are enrolled and recognised. Everyone else is a synthetic
distractor, with four samples and ten attempts, and shows cost, not accuracy. 100,000 subjects take
7 GB of disk.
"""

import csv
import io
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import requests
from PIL import Image

from benchmarks.unit import report
from tests.deployment.compose import ComposeSite
from tests.live import Api, LiveSite
from tests.needs import HANDS, ROOT

SET_UPS = {"embedded": LiveSite, "compose": ComposeSite}
VERIFY_BAR = {"embedded": 15, "compose": 8}
IDENTIFY_BAR = {"embedded": None, "compose": 35}
PAGE_BAR = 20
PEOPLE, REPEATS = 5, 25
PAGES = [
    "/",
    "/subjects/",
    "/subjects/?search=D0004",
    "/subjects/?sort=-last_used&page=20",
    "/subjects/?condition=not_enrolled",
    "/subjects/{subject}/",
    "/enrol/",
    "/verify/",
    "/identify/",
    "/attempts/",
    "/attempts/?decision=no_match&page=20",
    "/attempts/{attempt}/",
    "/scans/{scan}/",
    "/studies/",
    "/imports/",
    "/evaluations/",
    "/models/",
    "/stations/",
    "/staff/",
    "/settings/",
    "/privacy/",
    "/audit/",
    "/jobs/",
]


def real_people() -> dict[str, list[Path]]:
    scans = defaultdict(list)
    with (HANDS / "camera" / "labels.csv").open() as labels:
        for row in csv.DictReader(labels):
            scans[row["subject"]].append(HANDS / "camera" / row["file"])
    return dict([person for person in scans.items() if len(person[1]) >= 5][:PEOPLE])


def fresh_probes(people: dict[str, list[Path]]) -> Iterator[tuple[str, bytes]]:
    """Each person's fifth scan again and again, with a mark in a corner so that it is no replay."""
    for number in count():
        code = list(people)[number % PEOPLE]
        image = Image.open(people[code][4]).convert("RGB")
        for bit in range(12):
            image.paste((number >> bit & 1) * 24, (8 * bit, 0, 8 * bit + 8, 8))
        image.save(file := io.BytesIO(), "JPEG", quality=90)
        yield code, file.getvalue()


def median_wait(calls: list[Callable[[], requests.Response]]) -> tuple[float, list]:
    times, answers = [], []
    for call in calls:
        time.sleep(0.037)  # So that calls don't fall into step with the broker's polling.
        start = time.perf_counter()
        answers.append(call())
        times.append(time.perf_counter() - start)
        answers[-1].raise_for_status()
    return statistics.median(times), answers


def time_site(site: LiveSite, set_up: str, api: Api, probes: Iterator[tuple[str, bytes]]) -> None:
    calls = ("verify", ["subject"], VERIFY_BAR[set_up]), ("identify", [], IDENTIFY_BAR[set_up])
    for call, claim, bar in calls:
        seconds, answers = median_wait(
            [
                partial(api.post, f"{call}/", dict.fromkeys(claim, code), files={"image": image})
                for code, image in (next(probes) for _ in range(REPEATS))
            ]
        )
        matches = sum(answer.json()["decision"] == "match" for answer in answers)
        report(f"POST {call}/ ({matches} of {REPEATS} matched)", seconds, bar)

    last = answers[-1].json()
    subject = api.get(f"subjects/{last['candidates'][0]['subject']}/").json()["id"]
    browser = Api(site, "")
    browser.cookies["handweb"] = site.shell("from benchmarks.crowd import sign_in; sign_in()")
    for page in PAGES:
        address = site.url + page.format(subject=subject, attempt=last["id"], scan=last["scan"])
        report(page, median_wait([partial(browser.get, address)] * 5)[0], PAGE_BAR)
    for address in ("subjects/", "attempts/", "audit/"):
        report(f"GET {address}", median_wait([partial(api.get, address)] * 5)[0])

    resident = [Path(f"/proc/{pid}/statm").read_text() for pid in site.pids("worker recognition")]
    print(f"Largest recognition worker: {max(int(r.split()[1]) for r in resident) // 256} MB")


def main(set_up: str, *sizes: str) -> None:
    people = real_people()
    probes = fresh_probes(people)
    with (
        tempfile.TemporaryDirectory() as folder,
        SET_UPS[set_up](Path(folder), PYTHONPATH=str(ROOT)) as site,
    ):
        api = site.api()
        for code, scans in people.items():
            api.register(code)
            images = [("images", scan.read_bytes()) for scan in scans[:4]]
            api.post(f"subjects/{code}/enrol/", files=images).raise_for_status()
        for size in map(int, sizes or ("10000", "100000")):
            site.shell(f"from benchmarks.crowd import grow_to; grow_to({size})")
            time.sleep(5 + size / 5000)  # The workers load the new vectors.
            print(f"\n{set_up}, {size:,} subjects")
            time_site(site, set_up, api, probes)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Calls to a live site that see their job through, however long it takes."""

import itertools

from tests.live import wait_until
from tests.site import DPI, hand_image

placements = itertools.count(100)


def send_probe(api, call, identity, headers=None, **fields):
    image = hand_image(identity, next(placements))
    return api.post(f"{call}/", files={"image": image}, data=fields | {"dpi": DPI}, headers=headers)


def decision(api, answer):
    assert answer.ok, answer.text
    wait_until(lambda: api.get(answer.headers["Location"]).json()["decision"] != "pending")
    attempt = api.get(answer.headers["Location"]).json()
    return attempt["problem"] or attempt["decision"]


def verify(api, code, identity):
    return decision(api, send_probe(api, "verify", identity, subject=code))


def send_enrolment(api, code, identity):
    images = [("images", (f"{n}.jpg", hand_image(identity, n))) for n in range(3)]
    return api.post(f"subjects/{code}/enrol/", files=images, data={"dpi": DPI})


def everything(api, address):
    rows = []
    while address:
        page = api.get(address).json()
        rows, address = rows + page["results"], page["next"]
    return rows


def wait_for_jobs(api):
    def busy():
        return any(api.get(f"jobs/?state={s}").json()["results"] for s in ("queued", "running"))

    # Twice, since a job that is sent again between the two calls shows in neither.
    wait_until(lambda: not (busy() or busy()), 400)


def sample_count(api, code):
    return sum(len(hand["samples"]) for hand in api.get(f"subjects/{code}/").json()["hands"])

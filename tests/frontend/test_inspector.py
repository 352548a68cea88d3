import csv
import io
from xml.etree import ElementTree

import numpy as np
import pytest
from django.urls import reverse
from PIL import Image

from frontend.scans.downloads import DOWNLOADS
from handweb.audit.models import Entry
from handweb.policy.rules import change_policy
from handweb.recognition.attempts import start_identification
from tests.frontend.fragments import read
from tests.site import ACTOR, DPI, hand_image


@pytest.fixture
def scan(site, upload):
    return start_identification(upload(1, 10), ACTOR).scan


def download(client, scan, name):
    response = client.get(f"/scans/{scan.pk}/download/{name}")
    assert f'attachment; filename="synthetic-{scan.pk.hex[:8]}-{name}"' in response.headers.values()
    return response.getvalue()


def rows(client, scan, name):
    return list(csv.DictReader(io.StringIO(download(client, scan, name).decode("utf-8-sig"))))


def test_every_view_of_a_hand_is_guarded_uncached_and_audited(operator, auditor, client, scan):
    names = [f"download/{name}" for name in ("scan.png", "overlay.svg", *DOWNLOADS)]
    for name in ("", "preview.jpg", "thumbnail.jpg", "creases.png", *names):
        url, before = f"/scans/{scan.pk}/{name}", Entry.objects.count()
        assert (auditor.get(url).status_code, client.get(url).status_code) == (403, 302)
        response = operator.get(url)
        assert response.status_code == 200
        assert "no-store" in response["Cache-Control"]
        assert Entry.objects.count() == before + 1
        assert Entry.objects.first().details["scan"] == str(scan.pk)


def test_the_downloads_agree_with_each_other_and_the_scan(operator, scan):
    measured = {
        r["measurement"]: float(r["value"]) for r in rows(operator, scan, "measurements.csv")
    }
    mask = np.array(Image.open(io.BytesIO(download(operator, scan, "mask.png"))))
    assert mask.sum() * (25.4 / DPI) ** 2 == pytest.approx(measured["area"], rel=0.02)

    code, moves = (
        download(operator, scan, "chain-code.txt"),
        rows(operator, scan, "chain-moves.csv"),
    )
    assert "".join(move["code"] for move in moves) == code.decode().strip()
    for bar in rows(operator, scan, "chain-histogram.csv"):
        assert code.decode().count(bar["code"]) == int(bar["moves"])
    walked = np.array([complex(float(move["x"]), float(move["y"])) for move in moves])
    for landmark in rows(operator, scan, "landmarks.csv"):
        assert abs(walked - complex(float(landmark["x"]), float(landmark["y"]))).min() < 2.5

    assert len(rows(operator, scan, "points.csv")) == 48
    sent, saved = hand_image(1, 10), download(operator, scan, "scan.png")
    assert Image.open(io.BytesIO(saved)).tobytes() == Image.open(io.BytesIO(sent)).tobytes()
    picture = ElementTree.fromstring(download(operator, scan, "overlay.svg")).find("{*}image")
    assert picture.get("href").startswith("data:image/jpeg")


def test_a_site_that_keeps_no_images_still_shows_outlines(operator, upload):
    change_policy(ACTOR, keep_images=False)
    scan = start_identification(upload(1, 10), ACTOR).scan
    assert "The image was not kept" in read(operator, "scans:inspect", scan.pk)
    expected = {"thumbnail.jpg": 200, "download/overlay.svg": 200, "download/scan.png": 404}
    assert {
        name: operator.get(f"/scans/{scan.pk}/{name}").status_code for name in expected
    } == expected


def test_a_refused_scan_shows_its_advice(operator, upload):
    scan = start_identification(upload(1, 10, spread=0), ACTOR).scan
    scan.refresh_from_db()
    assert scan.advice in read(operator, "scans:inspect", scan.pk)
    assert 'href="/identify/" autofocus>Scan again' in operator.get(f"/scans/{scan.pk}/").text
    assert operator.get(reverse("scans:thumbnail", args=[scan.pk])).status_code == 200
    assert operator.get(f"/scans/{scan.pk}/download/mask.png").status_code == 404


def test_only_an_administrator_drops_a_sample(admin, operator, enrol):
    subject = enrol(1)
    url = reverse("scans:drop", args=[subject.scans.first().pk])
    assert operator.post(url).status_code == 403
    admin.post(url)
    assert subject.hands.get().samples.count() == 2

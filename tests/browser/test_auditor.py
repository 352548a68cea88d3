import csv
import hashlib
import json
import re

import openpyxl
import pypdfium2
import pytest
from playwright.sync_api import expect

from biometrics.evaluation.metrics import equal_error_rate
from tests.browser.pages import check, sign_in
from tests.handweb.evaluations.helpers import NAMES, archive

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def download(page, label):
    with page.expect_download() as started:
        page.get_by_role("link", name=label, exact=True).click()
    return started.value.path()


def test_an_auditor_runs_an_evaluation_and_downloads_every_export(live, new_page):
    admin = new_page()
    sign_in(admin, live, "admin", to="/evaluations/data/new/")
    zipped = {"name": "hands.zip", "mimeType": "application/zip", "buffer": archive(3).read()}
    admin.get_by_label("ZIP archive").set_input_files(zipped)
    admin.get_by_label("Name").fill("Bench")
    admin.get_by_label("Source").fill("Generated")
    admin.get_by_role("button", name="Register").click()
    expect(admin.get_by_role("cell", name="Alder/0.jpg")).to_be_visible()

    page = new_page()
    sign_in(page, live, "auditor", to="/evaluations/new/")
    page.get_by_label("Data", exact=True).select_option(label="Bench")
    page.get_by_label("Point-vote k-NN").check()
    expect(page.locator("#preview")).to_contain_text("9 images of 3 people")
    expect(page.locator("#preview")).to_contain_text("under a minute")
    check(page)
    page.get_by_role("button", name="Run the evaluation").click()
    expect(page.get_by_role("heading", name="In plain words")).to_be_visible()
    check(page)

    report = json.loads(download(page, "JSON").read_text())
    opening = pypdfium2.PdfDocument(download(page, "PDF"))[0].get_textpage().get_text_range()
    assert "This test used 9 images of 3 people" in opening
    with download(page, "XLSX").open("rb") as file:
        assert openpyxl.load_workbook(file)["Verification"]["A4"].value == "Point-vote k-NN"
    scores = download(page, "Scores as CSV").read_text()
    assert hashlib.sha256(scores.encode()).hexdigest() == report["checksums"]["scores.csv"]
    assert not any(name in scores for name in NAMES)
    rows = [row for row in csv.DictReader(scores.splitlines()) if row["method"] == "knn"]
    kinds = [[float(r["score"]) for r in rows if r["kind"] == k] for k in ("genuine", "impostor")]
    assert equal_error_rate(*kinds) == pytest.approx(report["methods"][2]["eer"]["value"])

    page.get_by_role("link", name="Curves").click()
    page.get_by_label("Geometry matcher").uncheck()
    expect(page.locator("#curves")).not_to_contain_text("Geometry matcher")
    check(page)

    page.get_by_role("link", name="Threshold").click()
    chart = page.get_by_role("img", name="Scores")
    chart.hover()
    page.mouse.down()
    page.mouse.move(0, 0)
    page.mouse.up()
    expect(page.locator("#false-matches small")).to_have_text("18 of 18")
    expect(page.locator("#false-non-matches strong")).to_have_text(re.compile(r"< \d"))
    page.get_by_role("slider").press("End")
    expect(page.locator("#false-matches small")).to_have_text("0 of 18")

    page.set_viewport_size({"width": 360, "height": 700})
    for tab in ("For whom", "Data", "Method", "Summary"):
        check(page)
        page.get_by_role("navigation", name="Report").get_by_role("link", name=tab).click()
        page.wait_for_load_state()
    page.get_by_role("button", name="Rerun on the same scans").click()
    expect(page.get_by_text("Every figure is the same as in")).to_be_visible()

    page.goto(f"{live.url}/evaluations/operations/")
    page.get_by_role("button", name="Make the report").click()
    assert all(download(page, kind).stat().st_size for kind in ("PDF", "XLSX", "JSON", "CSV"))

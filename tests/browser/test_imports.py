import pytest
from playwright.sync_api import expect

from biometrics.tables import write_xlsx
from tests.browser.pages import check, sign_in
from tests.handweb.imports.uploads import scans_of

pytestmark = [pytest.mark.needs("chromium"), pytest.mark.slow]


def count_of(page, outcome):
    return page.get_by_role("navigation", name="Outcomes").get_by_role("link", name=outcome)


def test_an_administrator_imports_200_people_from_a_spreadsheet(page, live, tmp_path):
    people = [[f"{n:04}", f"Synthetic {n}", 1950 + n % 50, "F", "yes"] for n in range(200)]
    rows = [["Volunteers"], [], ["CODE", "Surname", "Born", "Gender", "Consent"], *people]
    (table := tmp_path / "people.xlsx").write_bytes(write_xlsx({"All": [*rows, ["X", "", "soon"]]}))
    sign_in(page, live, "admin", "/imports/")
    check(page)

    for expected in ("To register", "Already there"):
        page.goto(f"{live.url}/imports/subjects/")
        page.get_by_label("Table", exact=True).set_input_files(table)
        page.get_by_role("button", name="Preview").click()
        expect(count_of(page, expected)).to_contain_text("200")
        check(page)
        page.get_by_role("button", name="Start the import").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text("Finished")
    count_of(page, "Refused").click()
    expect(page.get_by_role("row", name="204")).to_contain_text("Birth year is “soon”")
    assert live.shell("print(Subject.objects.consenting().filter(code__lt='1').count())") == "200"


def test_a_folder_is_enrolled_after_a_wrong_first_choice(page, live, tmp_path):
    for name, data in (scans_of("Å1", 1) | scans_of("Å2", 2) | {"Å2/x.jpg": b""}).items():
        (path := tmp_path / "Spring" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    sign_in(page, live, "admin", "/imports/scans/")
    page.get_by_label("Everyone in it has signed").check()
    page.get_by_label("A ZIP archive").set_input_files(tmp_path / "Spring/Å1/0.jpg")
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("This is not a ZIP archive")).to_be_visible()
    check(page)

    page.get_by_label("Or a folder").set_input_files(tmp_path / "Spring")
    page.get_by_role("button", name="Preview").click()
    page.get_by_role("button", name="Start the import").click()
    expect(count_of(page, "Enrolled")).to_contain_text("6")
    expect(page.get_by_role("row", name="Spring/Å2/x.jpg")).to_contain_text("Refused")

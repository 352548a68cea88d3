from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from biometrics.tables import read_table
from frontend.imports.views import HEADINGS
from handweb.imports.models import Import
from handweb.imports.rows import read_rows
from tests.handweb.imports.uploads import preview_images, preview_table


def test_a_name_stays_text_from_preview_to_results(admin):
    table = SimpleUploadedFile("<i>.csv", b"code,last name,sex\nA,<b>,\nB,,<u>")
    preview = admin.post(reverse("imports:new_table"), {"table": table}, follow=True)
    results = admin.post(reverse("imports:start", args=[Import.objects.get().pk]), follow=True)
    for page, outcome in ((preview, "To register"), (results, "Registered")):
        assert all(text in page.text for text in (outcome, "&lt;b&gt;", "&lt;u&gt;", "&lt;i&gt;"))
        assert not any(tag in page.text for tag in ("<b>", "<u>", "<i>"))


def test_an_unreadable_upload_keeps_the_form_and_names_the_cause(admin):
    sent = {"archive": SimpleUploadedFile("scans.zip", b"no"), "group": "Staff"}
    page = admin.post(reverse("imports:new_images"), sent).text
    assert "not a ZIP archive" in page
    assert 'value="Staff"' in page
    assert "either an archive or a folder" in admin.post(reverse("imports:new_images")).text


def test_a_refused_folder_leaves_no_paths_in_the_form_to_spoil_the_next_try(admin):
    sent = {"folder": [SimpleUploadedFile("notes.txt", b"no")], "paths": ["scans/notes.txt"]}
    page = admin.post(reverse("imports:new_images"), sent)
    assert page.context["form"].errors
    assert 'name="paths"' not in page.text


def test_every_heading_of_the_blank_table_is_one_that_is_read(admin):
    blank = admin.get(reverse("imports:blank_table")).getvalue()
    assert read_table(blank, {"code": ()}, ["code"]) == []
    [row] = read_rows(f"{','.join(HEADINGS)}\nP1".encode())
    assert len(row.cells) == len(HEADINGS)


def test_a_preview_takes_as_many_queries_for_many_lines_as_for_few(admin):
    def queries(batch):
        with CaptureQueriesContext(connection) as captured:
            assert admin.get(reverse("imports:detail", args=[batch.pk])).status_code == 200
        return len(captured)

    def tables(count):
        return preview_table("code\n" + "\n".join(map(str, range(count))))

    def images(count):
        return preview_images({f"P{n}_1.jpg": b"x" for n in range(count)})

    queries(tables(1))  # The first request writes the session.
    assert queries(tables(2)) == queries(tables(60))
    assert queries(images(2)) == queries(images(60))

from django.core.files.uploadedfile import SimpleUploadedFile

from handweb.gallery.models import Sample
from tests.handweb.imports.uploads import scans_of, zipped

IMPORTS = "/api/v1/imports/"


def test_a_table_is_previewed_started_and_read_back(api):
    client = api()
    table = SimpleUploadedFile("people.csv", b"code,name,sex\n007,Ana Novak,f\n=1+1,Bo,?!")
    preview = client.post(IMPORTS, {"table": table, "consented": True})
    assert (preview.status_code, preview.data["state"]) == (201, "preview")
    address = preview["Location"]
    done = client.post(f"{address}start/")
    assert (done.status_code, done.data["state"]) == (200, "finished")
    assert done.data["tally"]["people"] == {"registered": 1, "refused": 1}
    [refused] = client.get(f"{address}people/?outcome=refused").data["results"]
    assert (refused["row"], refused["code"], refused["problem"]) == (3, "=1+1", "invalid")
    assert b"3,,'=1+1,Refused" in client.get(f"{address}results/").getvalue()
    assert client.delete(address).status_code == 204
    assert client.get(IMPORTS).data["results"] == []
    assert client.get("/api/v1/subjects/007/").data["consent_expires_at"]


def test_a_folder_and_its_archive_are_the_same_import(api):
    client, files = api(), scans_of("A", 1) | scans_of("B", 2) | {"B/.DS_Store": b"x"}
    folder = {
        "files": [SimpleUploadedFile("any", data) for data in files.values()],
        "paths": [f"Spring/{name}" for name in files],
    }
    archive = {"archive": SimpleUploadedFile("scans.zip", zipped(files).read())}
    for sent, outcome in ((folder, "enrolled"), (archive, "unchanged")):
        address = client.post(IMPORTS, sent | {"consented": True})["Location"]
        client.post(f"{address}start/")
        lines = client.get(f"{address}files/").data["results"]
        assert [(line["code"], line["outcome"]) for line in lines[2:4]] == [
            ("A", outcome),
            ("B", outcome),
        ]
    assert Sample.objects.count() == 6


def test_bad_uploads_are_refused_with_their_cause(api):
    def file():
        return SimpleUploadedFile("x", b"name\nAna")

    client = api()
    for sent, status, cause in [
        ({}, 400, "Send one of"),
        ({"table": file()}, 422, "headed “code”"),
        ({"archive": file()}, 422, "not a ZIP"),
        ({"files": [file()], "paths": ["../A/1.jpg"]}, 422, "outside"),
        ({"files": [file()], "paths": ["A/1.jpg", "A/2.jpg"]}, 422, "2 paths"),
    ]:
        answer = client.post(IMPORTS, sent)
        assert (answer.status_code, cause in answer.data["message"]) == (status, True), answer.data
    assert api("operator").get(IMPORTS).status_code == 403

import pytest

from biometrics.archives import Folder
from biometrics.evaluation.collection import Event, read_events, write_events
from biometrics.evaluation.datasets import Label, UnreadableLabels, read_labels


@pytest.fixture
def read(tmp_path):
    def read(*names, labels=None):
        for name in names:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        if labels:
            (tmp_path / "labels.csv").write_text(labels)
        return read_labels(tmp_path)

    return read


@pytest.mark.parametrize(
    "expected",
    [
        {"mano1_2.jpg": "mano1", "mano1_10.jpg": "mano1", "mano12_3.JPG": "mano12", "x.jpg": ""},
        {"012_3.jpg": "012", "Ana Novak-2.png": "Ana Novak", "P7 (2).tif": "P7"},
        {"set/ana/IMG_1.jpg": "ana", "set/ana/IMG_2.jpg": "ana", "set/bor/IMG_1.jpg": "bor"},
        {f"day{day}/{person}_1.jpg": str(person) for day in (1, 2) for person in (1, 2, 3)},
    ],
)
def test_identities_come_from_names_or_folders_in_natural_order(read, expected):
    labels = read(*expected, "notes.txt", ".DS_Store", "out/report.pdf").labels
    assert [(label.file, label.subject) for label in labels] == list(expected.items())


def test_folders_under_a_person_name_the_hand_and_the_visit(read):
    labels = read("ana/Left/may/1.jpg", "bor/1.jpg").labels
    assert labels[0] == Label("ana/Left/may/1.jpg", "ana", "may", "left")


def test_a_table_comes_first_and_accounts_for_every_file(read):
    table = (
        "Scans\n\nFile name;Person;Session;Side;Gender;Age;DPI\nA;007;1;R.;Woman;31;150,5\ngone;8\n"
    )
    reading = read("in/a.jpg", "9_1.jpg", labels=table)
    assert reading.labels == [
        Label("in/a.jpg", "007", "1", "right", "female", 31, dpi=150.5),
        Label("9_1.jpg"),
    ]
    assert reading.missing == ["gone"]


def test_a_row_never_takes_the_file_of_that_name_in_someone_elses_folder(read):
    table = "file,subject\nana/1.jpg,Ana\nD:\\scans\\Cene\\2.JPG,Cene\nimages/3.jpg,Dana\n"
    reading = read("bor/1.jpg", "bor/2.jpg", "cene/2.jpg", "3.jpg", labels=table)
    owners = {label.file: label.subject for label in reading.labels}
    assert owners == {"bor/1.jpg": "", "bor/2.jpg": "", "cene/2.jpg": "Cene", "3.jpg": "Dana"}
    assert reading.missing == ["ana/1.jpg"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        (None, "No image has an identity"),
        ("picture,who\na.jpg,1", "No header row"),
        ("file,subject\nb.jpg,1", "none of its files is here"),
        ("file,subject\nx/a.jpg,1\nx/a.jpg,2", "Row 3 labels x/a.jpg again"),
        ("file,subject\na.jpg,1", "could be x/a.jpg or x/y/a.jpg"),
        ("file,subject,hand\nx/a.jpg,1,both", "Row 2: hand is “both”"),
        ('file,subject,dpi\nx/a.jpg,1,"1,200"', "Row 2: dpi is “1,200”"),
    ],
)
def test_labels_that_are_unclear_are_refused_with_the_cause(read, labels, cause):
    with pytest.raises(UnreadableLabels, match=cause):
        read("x/a.jpg", *(["x/y/a.jpg"] if labels else []), labels=labels)


def test_events_come_back_as_they_were_written(tmp_path):
    events = [Event("refused", "blurred", "007", "2"), Event("dropped", "", "=1")]
    (tmp_path / "collection.csv").write_bytes(write_events(events))
    assert read_events(Folder(tmp_path)) == events

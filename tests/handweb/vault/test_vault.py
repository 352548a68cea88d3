import pytest

from handweb.capture.models import Scan
from handweb.gallery.models import StoredTemplate
from handweb.vault import cipher, keys, rotation
from handweb.vault.secret import keyed_hash, open_vault


@pytest.fixture
def own_keys(settings, tmp_path):
    settings.KEYS = tmp_path
    keys.site_keys.cache_clear()
    yield
    keys.site_keys.cache_clear()


def test_images_templates_and_file_names_are_unreadable_on_disk(enrol, upload, settings):
    enrol(1)
    stored = StoredTemplate.objects.first()
    on_disk = b"".join(path.read_bytes() for path in settings.DATA.rglob("*") if path.is_file())
    assert stored.scan_id.hex.encode() in on_disk
    for secret in (upload(1, 0).data[2000:2032], stored.template.to_bytes()[8:40], b"hand-0.jpg"):
        assert secret not in on_disk


@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "is missing"), ("00" * 32, "is not the key"), ("words", "is damaged")],
)
def test_a_missing_or_wrong_key_is_never_replaced(own_keys, site, content, message):
    keys.key_file().unlink()
    if content:
        keys.key_file().write_text(content)
    keys.site_keys.cache_clear()
    with pytest.raises(keys.KeyProblem, match=message):
        open_vault()
    assert (keys.key_file().read_text() if keys.key_file().exists() else None) == content


def test_after_a_rotation_the_new_key_alone_opens_everything(own_keys, enrol, upload):
    enrol(1)
    [old], hashed = keys.site_keys(), keyed_hash("trial", b"text")
    rotation.rotate_key()
    open_vault()
    [new] = keys.site_keys()
    assert new != old
    assert rotation.retired_keys() == [old]
    assert keyed_hash("trial", b"text") == hashed
    assert upload(1, 0).data in [scan.read_file("original") for scan in Scan.objects.all()]
    assert all(cipher.decrypt(new, row.wrapped_key) for row in StoredTemplate.objects.all())


def test_an_interrupted_rotation_loses_nothing(own_keys, enrol, monkeypatch):
    enrol(1)
    monkeypatch.setattr(rotation, "sealed_models", lambda: [Scan, None])
    with pytest.raises(AttributeError):
        rotation.rotate_key()
    assert all(scan.read_file("original") for scan in Scan.objects.all())

import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.deployment.calls import decision, everything, send_probe, verify
from tests.deployment.compose import ComposeSite
from tests.live import Api, LiveSite

pytestmark = pytest.mark.slow

PASSPHRASE = {"HANDWEB_PASSPHRASE": "pässphrase of some length"}


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A site that was backed up under load, erased B afterwards, and is now stopped."""
    folder = tmp_path_factory.mktemp("old")
    backup, keyless, done = folder / "backup.zip", folder / "keyless.zip", threading.Event()
    with LiveSite(folder, **PASSPHRASE) as site, ThreadPoolExecutor() as pool:
        api = site.api()
        api.enrol("A", 1, last_name="Ünterberger")
        api.enrol("B", 2, last_name="Quackenbush")

        def keep_busy():
            while not done.wait(0.2):
                assert verify(Api(site, api.key), "A", 1) == "match"

        load = pool.submit(keep_busy)
        try:
            site.run("backup", backup)
            site.run("backup", keyless, "--without-key")
        finally:
            done.set()
        load.result()
        api.delete("subjects/B/").raise_for_status()
        while_running = site.run("restore", backup, "--replace", check=False)
    return SimpleNamespace(**locals())


def assert_whole(site, key):
    api = Api(site, key)
    assert api.get("subjects/A/").json()["last_name"] == "Ünterberger"
    assert decision(api, send_probe(api, "identify", 1)) == "match"
    api.enrol("NEW", 3)
    report = site.run("doctor", check=False)
    assert report.returncode == 0, report.stdout
    return [subject["code"] for subject in everything(api, "subjects/")]


def test_a_backup_shows_neither_names_nor_the_key(old):
    key = (old.site.keys / "site.key").read_text().strip()
    for secret in (b"Quackenbush", key.encode(), bytes.fromhex(key)):
        assert secret not in old.backup.read_bytes()


def test_a_running_site_is_not_restored_over(old):
    assert "Stop it first" in old.while_running.stderr


def test_a_restore_that_cannot_succeed_changes_nothing(old, tmp_path):
    damaged = bytearray(old.backup.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (tmp_path / "damaged.zip").write_bytes(damaged)
    new = LiveSite(tmp_path, HANDWEB_PASSPHRASE="not the passphrase")
    for file, message in [
        (tmp_path / "damaged.zip", "is damaged"),
        (old.backup, "not this backup's passphrase"),
        (old.keyless, "doesn't carry its key"),
    ]:
        assert message in new.run("restore", file, check=False).stderr
    assert not (new.keys / "site.key").exists()
    assert "--replace" in old.site.run("restore", old.backup, check=False).stderr


def test_everything_comes_back_on_a_new_machine(old, tmp_path):
    new = LiveSite(tmp_path, **PASSPHRASE)
    new.run("prepare")  # Someone tried the empty site first, so it has a key of its own.
    new.run("restore", old.backup)
    with new:
        assert assert_whole(new, old.api.key) == ["A", "B", "NEW"]


def test_over_the_old_site_erasures_are_repeated_even_after_a_rotation(old, tmp_path):
    site = LiveSite(tmp_path)
    shutil.copytree(old.site.data, site.data), shutil.copytree(old.site.keys, site.keys)
    site.run("rotatekey")
    assert "Erasures repeated: 1." in site.run("restore", old.keyless, "--replace").stdout
    on_disk = b"".join(path.read_bytes() for path in site.data.rglob("*") if path.is_file())
    assert b"Quackenbush" not in on_disk
    with site:
        assert assert_whole(site, old.api.key) == ["A", "NEW"]


def test_a_restore_lets_nobody_in_who_has_been_shut_out_since(tmp_path):
    site = LiveSite(tmp_path, **PASSPHRASE)
    site.run("apikey", "leaked", "--role", "device")
    site.shell("User.objects.create_user('leaver', password='old', role='admin')")
    site.run("backup", tmp_path / "before.zip")
    site.shell(
        "ApiKey.objects.update(revoked_at='2027-01-01 00:00Z');"
        "User.objects.update(password='new', role='auditor', is_active=False)"
    )
    site.run("restore", tmp_path / "before.zip", "--replace")
    access = site.shell(
        "print(ApiKey.objects.get().revoked_at.year,"
        "*User.objects.values_list('password', 'role', 'is_active').get())"
    )
    assert access == "2027 new auditor False"


@pytest.mark.needs("postgresql", "redis")
def test_a_backup_moves_a_site_to_postgresql_and_back(old, tmp_path):
    site = ComposeSite(tmp_path / "postgres", **PASSPHRASE)

    def restore_twice():
        site.run("restore", old.backup)
        site.run("restore", old.backup, "--replace")

    site.before_start = restore_twice
    with site:
        assert assert_whole(site, old.api.key) == ["A", "B", "NEW"]
        site.run("backup", tmp_path / "again.zip")
    back = LiveSite(tmp_path / "sqlite", **PASSPHRASE)
    back.run("restore", tmp_path / "again.zip")
    assert back.shell("print(Sample.objects.count())") == "9"

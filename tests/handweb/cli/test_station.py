"""`handweb station`, and a remote station against a real site over TLS on loopback."""

import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from handweb.cli.station import main
from tests.certificates import self_signed
from tests.live import LiveSite, free_port, wait_until
from tests.sane import SLOWLY_AS_TEXT, Glass, configure_sane


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["http://lab.invalid", "code"], "only under TLS"),
        (["https://127.0.0.1"], "pairing code"),
        (["--device", "pnm:0"], "when pairing"),
    ],
)
def test_a_wrong_call_is_explained(arguments, said, capsys, glass):
    with pytest.raises(SystemExit, match="2"):
        main(arguments)
    assert said in capsys.readouterr().err


def test_a_computer_that_is_not_paired_says_how_to_pair(tmp_path, capsys):
    assert main(["--file", str(tmp_path / "none.json")]) == 1
    assert "Stations page" in capsys.readouterr().err


@pytest.mark.needs("libsane")
def test_pairing_asks_which_scanner_and_says_when_the_site_is_down(glass, capsys):
    pairing = [f"http://127.0.0.1:{free_port()}", "code"]
    assert main(["--list"]) == 0
    assert main(pairing) == 1
    assert main([*pairing, "--device", "pnm:0"]) == 1
    printed = capsys.readouterr()
    assert "pnm:1\tNoname PNM file reader" in printed.out
    assert "with --device" in printed.err
    assert "can't be reached" in printed.err


@contextmanager
def running(site, *arguments):
    sane = configure_sane(site.folder / "remote", "pnm", "test")
    process = subprocess.Popen(
        [sys.executable, "-m", "handweb", "station", *map(str, arguments)],
        env=site.environment | {"SANE_CONFIG_DIR": str(sane)},
        stdout=subprocess.PIPE,
        text=True,
    )
    with process:
        try:
            assert any(line.startswith("Ready") for line in process.stdout)
            yield process
        finally:
            process.kill()


@pytest.mark.slow
@pytest.mark.needs("libsane")
def test_a_remote_station_pairs_and_scans_over_tls_and_survives_being_lost(tmp_path):
    certificate, key = self_signed(tmp_path)
    glass, tls = Glass(tmp_path), ["--certificate", certificate, "--key", key]
    with LiveSite(tmp_path, arguments=tls, certificate=str(certificate)) as site:
        admin = site.api()
        admin.enrol("P1", 1)
        new = {"name": "Annexe", "kind": "remote", "dpi": 100, "options": glass.options}
        station = f"stations/{admin.post('stations/', json=new).json()['id']}/"

        def pairing(device):
            code = admin.post(f"{station}pairing-code/").json()["code"]
            return [site.url, code, "--device", device, "--certificate", certificate]

        def verify():
            fields = {"subject": (None, "P1"), "station": (None, "Annexe")}
            address = admin.post("verify/", files=fields).headers["Location"]
            wait_until(lambda: admin.get(address).json()["decision"] != "pending")
            attempt = admin.get(address).json()
            return attempt["problem"] or attempt["decision"]

        def scan_under_way():
            newest = admin.get("attempts/").json()["results"][0]
            scan = newest["decision"] == "pending" and f"scans/{newest['scan']}/"
            return scan and admin.get(scan).json()["progress"] > 0 and scan

        assert verify() == "station_offline"
        arguments = pairing("pnm:0")
        assert "isn't trusted" in site.run("station", *arguments[:4], check=False).stderr

        with running(site, *arguments):
            glass.show_hand(1, 20)
            assert verify() == "match"
            admin.patch(station, json={"options": f"{glass.options}\nstatus-jammed=yes"})
            assert verify() == "jammed"
        kept = tmp_path / "config" / "handweb" / "station.json"
        assert stat.S_IMODE(kept.stat().st_mode) == 0o600

        with running(site) as process:
            admin.patch(station, json={"options": glass.options})
            glass.show_hand(2, 20)
            assert verify() == "no_match"
            arguments = pairing("test:0")
            assert process.wait(60) == 1

        admin.patch(station, json={"dpi": 300, "options": SLOWLY_AS_TEXT})
        with running(site, *arguments) as process, ThreadPoolExecutor() as background:
            outcome = background.submit(verify)
            admin.post(f"{wait_until(scan_under_way)}cancel/")
            assert outcome.result() == "cancelled"
            assert next(process.stdout) == "The scan was cancelled.\n"

            outcome = background.submit(verify)
            wait_until(scan_under_way)
            process.kill()
            assert outcome.result() == "station_offline"

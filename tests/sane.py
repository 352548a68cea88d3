"""SANE with only its two simulated backends, so that no test looks at the network."""

import numpy as np
import pytest
from PIL import Image

from biometrics.scanner import Fault, Scanner, ScannerFault, acquire
from biometrics.synthetic import SyntheticHand

# Makes the `test` backend last 13 s at 150 dpi, and four times that at 300.
SLOWLY = {"read-delay": "yes", "read-delay-duration": "200000"}
SLOWLY_AS_TEXT = "\n".join(f"{name}={value}" for name, value in SLOWLY.items())


def configure_sane(folder, *backends):
    folder.mkdir(exist_ok=True)
    (folder / "dll.conf").write_text("\n".join(backends) + "\n")
    return folder


def simulated(folder, options, dpi=50):
    return Scanner("test:0", dpi=dpi, options=options, config=configure_sane(folder, "test"))


def acquire_simulated(scanner):
    """The `test` backend hangs by itself, in about one scan of 300."""
    try:
        return acquire(scanner)
    except ScannerFault as fault:
        if fault.fault is not Fault.HUNG:
            raise
    return acquire(scanner)


class Glass:
    """The file that the `pnm` backend scans."""

    def __init__(self, folder):
        self.path = folder / "glass.pnm"
        self.options = f"filename={self.path}"
        self.show(np.full((1100, 850), 22, np.uint8))

    def show(self, pixels):
        Image.fromarray(pixels).save(self.path)

    def show_hand(self, identity, placement):
        self.show(SyntheticHand(identity).scan(placement, dpi=100).pixels)


@pytest.fixture(scope="session", autouse=True)
def only_simulated_scanners(tmp_path_factory):
    """For the tests that reach a search without meaning to, by trying every page or call."""
    with pytest.MonkeyPatch.context() as patch:
        folder = configure_sane(tmp_path_factory.mktemp("sane"), "pnm")
        patch.setenv("SANE_CONFIG_DIR", str(folder))
        yield


@pytest.fixture
def glass(tmp_path, monkeypatch):
    monkeypatch.setenv("SANE_CONFIG_DIR", str(configure_sane(tmp_path / "sane", "pnm")))
    return Glass(tmp_path)


@pytest.fixture
def station(site, glass):
    """A local station that scans `glass` through libsane, at 100 dpi."""
    from handweb.capture.station_setup import add_station

    return add_station("command", name="Desk", device="pnm:0", dpi=100, options=glass.options)

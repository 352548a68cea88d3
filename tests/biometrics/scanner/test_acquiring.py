import os
import signal
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from biometrics.reading import read_scan
from biometrics.scanner import (
    Fault,
    Scanner,
    ScannerFault,
    acquire,
    driver,
    file_scanner,
    list_devices,
)
from biometrics.scanner.faults import ADVICE
from tests.sane import SLOWLY, acquire_simulated, configure_sane, simulated

pytestmark = pytest.mark.needs("libsane")

PICTURE = np.random.default_rng(0).integers(256, size=(701, 503, 3), dtype=np.uint8)
PATTERN = {"test-picture": "Color pattern"}


@pytest.fixture
def pnm():
    with file_scanner(PICTURE) as scanner:
        yield scanner


@pytest.fixture
def children(monkeypatch):
    """The driver processes that the test has started."""
    started = []

    class Recorded(subprocess.Popen):
        def __init__(self, *arguments, **options):
            super().__init__(*arguments, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Recorded)
    return started


def fault_of(call, *arguments):
    with pytest.raises(ScannerFault) as caught:
        call(*arguments)
    return caught.value.fault


def with_options(scanner, options):
    return replace(scanner, options={**scanner.options, **options})


def test_every_fault_has_a_message_of_its_own():
    assert len({ADVICE[fault] for fault in Fault}) == len(Fault)


def test_devices_are_listed_with_their_models(tmp_path):
    devices = list_devices(configure_sane(tmp_path, "pnm"))
    assert [(device.name, device.model, device.has_twin) for device in devices] == [
        ("pnm:0", "Noname PNM file reader", True),
        ("pnm:1", "Noname PNM file reader", True),
    ]


def test_a_computer_without_a_scanner_says_so(tmp_path):
    assert fault_of(list_devices, configure_sane(tmp_path)) is Fault.NO_SCANNER


def test_a_computer_without_libsane_says_so(pnm, tmp_path, monkeypatch):
    (tmp_path / "libsane.so.1").write_bytes(b"The loader finds this first, and can't load it.")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(tmp_path))
    assert fault_of(acquire, pnm) is Fault.NO_LIBSANE
    assert fault_of(list_devices, pnm.config) is Fault.NO_LIBSANE


@pytest.mark.parametrize("options", [{}, {"three-pass": "yes"}])
def test_a_picture_comes_through_pixel_for_pixel(pnm, options):
    acquired = acquire(with_options(pnm, options))
    assert acquired.dpi == 150
    assert np.array_equal(read_scan(acquired.png()).pixels, PICTURE)


def test_the_whole_bed_is_scanned_in_colour_at_a_fixed_point_resolution(tmp_path):
    acquired = acquire_simulated(simulated(tmp_path, {}, dpi=127))
    assert (acquired.pixels.shape, acquired.dpi) == ((1000, 1000, 3), 127)


def test_the_resolution_is_the_one_that_the_driver_really_used(pnm):
    assert acquire(replace(pnm, dpi=140)).dpi == 150
    assert acquire(replace(pnm, dpi=600)).dpi == 300


@pytest.mark.parametrize(
    "options",
    [
        {"ppl-loss": "7"},
        {"three-pass": "yes", "three-pass-order": "GBR"},
        {"read-limit": "yes", "read-limit-size": "1001"},
    ],
)
def test_padded_lines_three_passes_and_odd_reads_give_the_same_picture(tmp_path, options):
    plain = acquire_simulated(simulated(tmp_path, PATTERN)).pixels
    pixels = acquire_simulated(simulated(tmp_path, PATTERN | options)).pixels
    assert np.array_equal(pixels, plain[:, : 393 - int(options.get("ppl-loss", 0))])


def test_sixteen_bits_give_the_same_picture_as_eight(tmp_path):
    grid = {"test-picture": "Grid"}
    plain = acquire_simulated(simulated(tmp_path, grid)).pixels
    assert np.ptp(plain) == 255
    assert np.array_equal(
        acquire_simulated(simulated(tmp_path, grid | {"depth": "16"})).pixels, plain
    )


def test_a_scanner_that_cannot_tell_its_length_is_read_to_the_end(tmp_path):
    pixels = acquire_simulated(simulated(tmp_path, {"hand-scanner": "yes"})).pixels
    assert pixels.shape == (334, 216, 3)


@pytest.mark.parametrize(
    ("option", "fault"),
    [
        ("status-jammed", Fault.JAMMED),
        ("status-coveropen", Fault.COVER_OPEN),
        ("status-ioerror", Fault.CONNECTION_LOST),
        ("status-nodocs", Fault.NO_FLATBED),
        ("status-nomem", Fault.OUT_OF_MEMORY),
        ("status-accessdenied", Fault.NO_PERMISSION),
        ("status-eof", Fault.SHORT_IMAGE),
        ("no-such-option", Fault.UNSUPPORTED),
    ],
)
def test_each_fault_is_named_and_the_next_scan_works(pnm, option, fault):
    assert fault_of(acquire, with_options(pnm, {option: "yes"})) is fault
    assert np.array_equal(acquire(pnm).pixels, PICTURE)


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ({"read-return-value": "SANE_STATUS_DEVICE_BUSY"}, Fault.BUSY),
        ({"read-return-value": "SANE_STATUS_CANCELLED"}, Fault.STOPPED),
        ({"depth": "1"}, Fault.UNSUPPORTED),
        ({"resolution": "1200"}, Fault.UNSUPPORTED),
        ({"resolution": "high"}, Fault.UNSUPPORTED),
        ({"mode": "Sepia"}, Fault.UNSUPPORTED),
    ],
)
def test_other_faults_are_named(tmp_path, options, fault):
    assert fault_of(acquire, simulated(tmp_path, options)) is fault


def test_an_image_that_ends_early_without_an_error_is_short(pnm):
    os.truncate(pnm.options["filename"], 500_000)
    assert fault_of(acquire, pnm) is Fault.SHORT_IMAGE


def test_a_scanner_that_is_not_at_its_address_is_switched_off(pnm):
    assert fault_of(acquire, replace(pnm, device="pnm:7")) is Fault.SWITCHED_OFF


def test_a_scanner_is_found_at_a_new_address_unless_it_has_a_twin(tmp_path):
    config = configure_sane(tmp_path, "test")
    moved = Scanner("test:7", list_devices(config)[0].model, 50, config=config)
    assert fault_of(acquire, moved) is Fault.SWITCHED_OFF
    (config / "test.conf").write_text("number_of_devices 1\n")
    assert acquire_simulated(moved).dpi == 50


def test_progress_rises_and_raising_from_it_cancels(tmp_path, children):
    shares = []

    def cancel_soon(share):
        shares.append(share)
        if len(set(shares)) > 2:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        acquire(simulated(tmp_path, SLOWLY, dpi=150), cancel_soon)
    assert shares[0] == 0
    assert shares == sorted(shares)
    assert acquire_simulated(simulated(tmp_path, {})).dpi == 50
    children[0].wait(30)


def test_a_scan_that_is_cancelled_beforehand_never_starts(pnm, children):
    with pytest.raises(ZeroDivisionError):
        acquire(pnm, lambda share: 1 / share)
    assert not children


@pytest.mark.parametrize(
    ("sent", "fault"), [(signal.SIGSTOP, Fault.HUNG), (signal.SIGKILL, Fault.CRASHED)]
)
def test_a_driver_that_hangs_or_crashes_is_named_and_the_next_scan_works(
    tmp_path, children, monkeypatch, sent, fault
):
    def strike(share):
        if share:
            children[0].send_signal(sent)

    with monkeypatch.context() as patch:
        patch.setitem(driver.SILENCE, "data", 1)
        patch.setattr(driver, "SECONDS_TO_LEAVE", 0)
        assert fault_of(acquire, simulated(tmp_path, SLOWLY, dpi=150), strike) is fault
    assert acquire_simulated(simulated(tmp_path, {})).dpi == 50


def test_a_scan_has_a_time_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(driver, "MAX_SECONDS", 0.5)
    assert fault_of(acquire, simulated(tmp_path, SLOWLY, dpi=150)) is Fault.TOO_SLOW


def test_a_scanner_in_use_is_busy(pnm, monkeypatch):
    monkeypatch.setattr(driver, "SECONDS_FOR_LOCK", 0.1)
    with driver.device_lock(pnm.device, pnm.config):
        assert fault_of(acquire, pnm) is Fault.BUSY


def test_the_scanner_is_freed_when_its_caller_is_killed_in_mid_scan(tmp_path):
    script = (
        "import os, pathlib, sys; from tests.sane import *;"
        "acquire(simulated(pathlib.Path(sys.argv[1]), SLOWLY, 300), lambda s: s and os._exit(9))"
    )
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == 9
    assert acquire_simulated(simulated(tmp_path, {})).dpi == 50

from datetime import timedelta

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from handweb.capture import scans, stations, tasks
from handweb.capture.models import FoundScanner, Scan, Station
from handweb.capture.station_checks import start_check
from handweb.capture.station_setup import add_station, change_station, remove_station, start_search
from handweb.errors import Refused
from handweb.recognition.attempts import start_identification
from tests.site import ACTOR

needs_libsane = pytest.mark.needs("libsane")


def ask(station):
    return Scan.objects.get(pk=start_identification(station, ACTOR).scan.pk)


def backdate(scan, **seconds):
    moments = {field: timezone.now() - timedelta(seconds=ago) for field, ago in seconds.items()}
    Scan.objects.filter(pk=scan.pk).update(**moments)
    scan.refresh_from_db()


def problem_of(scan):
    scan.refresh_from_db()
    return scan.problem


def checked(station):
    start_check(station, ACTOR)
    station.refresh_from_db()
    return station.check_result


@needs_libsane
def test_a_scan_records_the_resolution_that_the_driver_used(station, glass):
    glass.show_hand(1, 1)
    scan = ask(change_station(station, ACTOR, dpi=95))
    assert (scan.state, scan.dpi, scan.station) == ("measured", 100, station)


@needs_libsane
def test_a_scanner_that_is_switched_off_says_so(station):
    assert ask(change_station(station, ACTOR, device="pnm:9")).problem == "switched_off"


def test_a_station_that_is_out_of_use_takes_no_scan(station):
    assert ask(change_station(station, ACTOR, enabled=False)).problem == "station_not_in_use"


def test_a_scan_that_nobody_is_waiting_for_is_never_started(station, held_jobs, monkeypatch):
    monkeypatch.setattr(tasks, "acquire", lambda *_: pytest.fail("The scanner was started."))
    left = ask(station)
    backdate(left, watched_at=6)
    scans.cancel(cancelled := ask(station))
    held_jobs()
    assert (problem_of(left), problem_of(cancelled)) == ("not_awaited", "cancelled")


def test_a_scan_is_given_out_once_and_a_second_is_told_that_the_scanner_is_busy(station, held_jobs):
    first = ask(station)
    assert ask(station).problem == "scanner_busy"
    assert stations.claim(station) == first
    assert stations.claim(station) is None
    backdate(first, watched_at=60)
    assert ask(station).problem == "scanner_busy"


def test_cancelling_stops_the_scanner_at_its_next_report(station, held_jobs):
    scan = ask(station)

    def take(claimed, progress):
        progress(0.4)
        scans.cancel(claimed)
        progress(0.5)
        pytest.fail("The scanner went on.")

    stations.take_next(station, take)
    assert (problem_of(scan), scan.progress, scan.has_image) == ("cancelled", 0.4, False)


@pytest.mark.parametrize("notice", [scans.watch, lambda scan: tasks.tidy_stations()])
def test_a_station_that_falls_silent_is_called_offline(station, held_jobs, notice):
    scan = ask(station)
    stations.claim(station)
    notice(scan)
    assert problem_of(scan) == ""
    backdate(scan, due_at=1)
    notice(scan)
    assert problem_of(scan) == "station_offline"
    assert not scans.arrive(scan, b"too late", 150)
    assert ask(station).state == "waiting"


def test_removing_a_station_ends_the_scan_that_waits_for_it(station, held_jobs):
    scan = ask(station)
    remove_station(station, ACTOR)
    held_jobs()
    assert (problem_of(scan), scan.station) == ("cancelled", None)


@needs_libsane
def test_a_search_lists_scanners_and_a_station_takes_its_model_from_it(site, glass):
    start_search(ACTOR)
    assert [found.device for found in FoundScanner.objects.all()] == ["pnm:0", "pnm:1"]
    station = add_station(ACTOR, name="Desk", device="pnm:1")
    assert (station.model, station.has_twin) == ("Noname PNM file reader", True)


@needs_libsane
def test_a_search_that_finds_nothing_says_so_and_forgets_what_it_found_before(site, glass):
    start_search(ACTOR)
    (glass.path.parent / "sane" / "dll.conf").write_text("")
    (job := start_search(ACTOR)).refresh_from_db()
    assert job.error.startswith("No scanner was found")
    assert not FoundScanner.objects.exists()


def test_a_second_scanner_of_one_model_pins_both_to_their_addresses(site):
    for name in ("usb:1", "usb:2"):
        FoundScanner.objects.create(device=name, model="Canon LiDE", has_twin=False)
    assert not add_station(ACTOR, name="One", device="usb:1").has_twin
    add_station(ACTOR, name="Two", device="usb:2")
    assert all(station.has_twin for station in Station.objects.all())


def test_two_stations_cannot_share_a_scanner(station):
    with pytest.raises(Refused, match="Another station"):
        add_station(ACTOR, name="Again", device=station.device)


@pytest.mark.parametrize(
    "wrong", [{"dpi": 49}, {"dpi": 601}, {"device": ""}, {"options": "mode"}, {"options": "a=1\nb"}]
)
def test_wrong_settings_are_refused(station, wrong):
    with pytest.raises(ValidationError):
        change_station(station, ACTOR, **wrong)


def test_options_are_read_as_a_browser_sends_them(station):
    change_station(station, ACTOR, options="mode = True Gray\r\n\r\nlamp-off-time=60\r\n")
    assert station.driver_options == {"mode": "True Gray", "lamp-off-time": "60"}


@needs_libsane
def test_a_check_reports_the_bed_and_then_dirt_a_crop_and_a_fault(station, glass):
    clean = checked(station)
    assert (clean["findings"], clean["dpi"], clean["bed_mm"]) == ({}, 100, [216, 279])
    dirty = np.full((700, 850), 22, np.uint8)
    dirty[300:360, 300:360] = 70
    glass.show(dirty)
    assert set(checked(station)["findings"]) == {"dirty_glass", "small_bed"}
    change_station(station, ACTOR, options=f"{glass.options}\nstatus-jammed=yes")
    assert list(checked(station)["findings"]) == ["jammed"]
    assert Scan.objects.count() == 1


@needs_libsane
def test_a_hand_in_a_check_is_measured_and_its_picture_soon_deleted(station, glass, settings):
    glass.show_hand(1, 1)
    assert 65 < checked(station)["middle_finger_mm"] < 95
    tasks.tidy_stations()
    backdate(station.check_scan, created_at=601)
    tasks.tidy_stations()
    assert not Scan.objects.exists()
    assert not list(settings.MEDIA_ROOT.rglob("*.original"))

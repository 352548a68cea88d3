from django.utils import timezone

from biometrics.scanner import Scanner, ScannerFault, acquire, list_devices
from handweb.capture import scans, station_checks, stations
from handweb.capture.models import FoundScanner, Scan, Station
from handweb.errors import Refused
from handweb.jobs.models import Job, Queue
from handweb.jobs.registry import handler, periodic
from handweb.jobs.work import Work


@handler("take_scan", Queue.CAPTURE)
def take_scan(work: Work) -> None:
    if not (station := Station.objects.filter(pk=int(work.target)).first()):
        return
    model = "" if station.has_twin else station.model
    scanner = Scanner(station.device, model, station.dpi, station.driver_options)

    def take(scan: Scan, progress: stations.Progress) -> tuple[bytes, float]:
        acquired = acquire(scanner, progress)
        return acquired.png(), acquired.dpi

    stations.take_next(station, take)


@handler("find_scanners", Queue.CAPTURE)
def find_scanners(work: Work) -> None:
    try:
        devices = list_devices()
    except ScannerFault as fault:
        FoundScanner.objects.all().delete()
        raise Refused(fault.fault, fault.advice) from fault
    with work.commit():
        FoundScanner.objects.all().delete()
        for device in devices:
            FoundScanner.objects.create(
                device=device.name, model=device.model, has_twin=device.has_twin
            )
            if device.has_twin:
                Station.objects.filter(model=device.model).update(has_twin=True)


def end_check(job: Job) -> None:
    scans.abandon_scans_of(job)


@handler("check_station", Queue.RECOGNITION, stopped=end_check)
def check_station(work: Work) -> None:
    scan = Scan.objects.filter(pk=work.target).first()
    if scan is None or scan.problem == "cancelled":
        return
    result = station_checks.judge(scan)
    with work.commit():
        Scan.objects.filter(pk=scan.pk, state=Scan.State.ARRIVED).update(state=Scan.State.MEASURED)
        station = Station.objects.filter(check_scan=scan)
        station.update(check_result=result, checked_at=timezone.now())


@periodic(seconds=5)
def tidy_stations() -> None:
    for scan in Scan.objects.filter(state=Scan.State.WAITING):
        scans.give_up_if_overdue(scan)
    station_checks.delete_old_pictures()

"""Where every scan enters the site, be it a file or a request to a station."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus

from biometrics.reading import MAX_DPI, MIN_DPI
from handweb.capture import stations
from handweb.capture.models import Scan, Source, Station
from handweb.capture.scans import store_image
from handweb.database import exclusive
from handweb.errors import Refused
from handweb.jobs.models import Job
from handweb.jobs.queue import enqueue
from handweb.subjects.models import Subject


@dataclass(frozen=True)
class Upload:
    data: bytes = field(repr=False)
    name: str = ""
    dpi: float | None = None
    source: Source = Source.UPLOAD

    def __post_init__(self) -> None:
        if self.dpi is not None and not MIN_DPI <= self.dpi <= MAX_DPI:
            message = f"The resolution must be from {MIN_DPI} to {MAX_DPI} dpi."
            raise Refused("invalid", message, HTTPStatus.BAD_REQUEST)


Origin = Upload | Station


@contextmanager
def receiving(origins: Sequence[Origin], subject: Subject | None) -> Iterator[list[Scan]]:
    """Write the files, then open the transaction in which the caller saves their scans."""
    scans = [Scan(subject=subject) for _ in origins]
    try:
        for scan, origin in zip(scans, origins, strict=True):
            if isinstance(origin, Upload):
                scan.source, scan.sealed_name = origin.source, scan.seal(origin.name.encode())
                store_image(scan, origin.data, origin.dpi)
            else:
                scan.source, scan.sealed_name = Source.SCANNER, scan.seal(b"")
                scan.station, scan.state = origin, Scan.State.WAITING
        with exclusive():
            yield scans
    except Exception:
        for scan in scans:
            scan.delete_files()
        raise


def submit(scan: Scan, kind: str, target: object, actor: str) -> Job:
    """Save a scan, with the job that runs as soon as its image is there or has failed."""
    waiting = scan.state == Scan.State.WAITING
    scan.job = job = enqueue(kind, target, actor=actor, waiting=waiting)
    scan.save(force_insert=True)
    if waiting:
        stations.request_scan(scan)
    return job

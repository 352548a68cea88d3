"""Asking a station for a scan."""

from handweb.capture.models import Scan
from handweb.capture.scans import fail


def request_scan(scan: Scan) -> None:
    """Called in the transaction that saves a waiting scan. It ends in `arrive` or `fail`."""
    fail(scan, "station_offline", "This station is offline. Upload a scan instead.")

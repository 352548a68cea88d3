"""`handweb station`: scan for a site on another computer.

It asks the site for work, so this computer opens no port and never reaches the site's broker.
"""

import json
import signal
import sys
import time
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter, Retry

from biometrics.scanner import Device, Scanner, ScannerFault, acquire, list_devices
from handweb.cli.options import existing_path
from handweb.cli.serve import is_loopback
from handweb.folders import config_folder, write_secret

POLL_SECONDS = 0.3
RETRY_SECONDS = 2
TIMEOUTS = (5, 30)
GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.CONFLICT)


class NotWanted(Exception):
    """The site no longer wants the scan."""


class Stop(Exception):
    """Something that only a person can put right."""


@dataclass(frozen=True)
class Pairing:
    url: str
    key: str
    certificate: str | None
    device: str
    model: str
    """Empty if this computer has two such scanners, so that only the address tells them apart."""

    def call(self, path: str, **body: Any) -> requests.Response:
        answer = self._session.post(
            f"{self.url}/api/v1/{path}/",
            auth=self._sign,
            verify=self.certificate or True,
            timeout=TIMEOUTS,
            allow_redirects=False,
            **body,
        )
        if answer.status_code == HTTPStatus.UNAUTHORIZED:
            raise Stop("The site doesn't accept this code or key. Make a new code on its page.")
        if answer.is_redirect:
            raise Stop(f"The site has moved to {answer.headers['Location']}.")
        if path.startswith("station-scans/") and answer.status_code in GONE:
            raise NotWanted
        if not answer.ok:
            raise requests.HTTPError(f"The site answered {answer.status_code} {answer.reason}.")
        return answer

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self.key}"
        return request

    @cached_property
    def _session(self) -> requests.Session:
        session = requests.Session()
        # The site may close an idle connection just as it is used again.
        session.mount(self.url, HTTPAdapter(max_retries=Retry(1, allowed_methods=None)))
        return session


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if options.list:
            print(_described(list_devices()))
            return 0
        work(pair(options) if options.url else load(options.file))
    except (Stop, ScannerFault, OSError) as error:
        print(_explained(error), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        pass
    return 0


def pair(options: Namespace) -> Pairing:
    device = _chosen(list_devices(), options.device)
    certificate = options.certificate and str(options.certificate.resolve())
    model = "" if device.has_twin else device.model
    by_code = Pairing(options.url.rstrip("/"), options.code, certificate, device.name, model)
    answer = by_code.call(
        "station/pair", json={"device": device.name, "model": device.model}
    ).json()
    pairing = replace(by_code, key=answer["key"])
    write_secret(options.file, json.dumps(asdict(pairing)), replace=True)
    print(f"Paired {device.model} as “{answer['name']}”. From now on, run: handweb station")
    return pairing


def load(file: Path) -> Pairing:
    try:
        return Pairing(**json.loads(file.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError) as error:
        raise Stop(
            f"{file} holds no pairing. Add a station on the site's Stations page, and run the "
            "command that it shows."
        ) from error


def work(pairing: Pairing) -> None:
    said = None
    while True:
        try:
            answer = pairing.call("station/claim")
            if answer.status_code == HTTPStatus.OK:
                print(take(pairing, answer.json()), flush=True)
            state, pause = f"Ready to scan for {pairing.url} (Ctrl-C stops it)", POLL_SECONDS
        except requests.RequestException as error:
            state, pause = f"{_explained(error)} Trying again.", RETRY_SECONDS
        if state != said:
            print(said := state, flush=True)
        time.sleep(pause)


def take(pairing: Pairing, order: dict[str, Any]) -> str:
    """Scan, and tell the site how it went. Returns a line for the log."""
    scan = f"station-scans/{order['scan']}"
    scanner = Scanner(pairing.device, pairing.model, order["dpi"], order["options"])

    def report(share: float) -> None:
        pairing.call(f"{scan}/progress", json={"progress": share})

    try:
        acquired = acquire(scanner, report)
        report(1)
        image = {"image": ("scan.png", acquired.png())}
        pairing.call(f"{scan}/image", data={"dpi": acquired.dpi}, files=image)
    except ScannerFault as fault:
        with suppress(NotWanted):
            pairing.call(f"{scan}/fault", json={"fault": fault.fault, "detail": fault.detail[:300]})
        return fault.advice
    except NotWanted:
        return "The scan was cancelled."
    return f"Sent a scan at {acquired.dpi:g} dpi."


def _chosen(devices: list[Device], name: str | None) -> Device:
    fitting = [device for device in devices if name in (None, device.name)]
    if len(fitting) != 1:
        raise Stop(f"Choose one of these scanners with --device:\n{_described(devices)}")
    return fitting[0]


def _described(devices: list[Device]) -> str:
    return "\n".join(f"{device.name}\t{device.model}" for device in devices)


def _explained(error: Exception) -> str:
    match error:
        case requests.exceptions.SSLError():
            return (
                "The site's certificate isn't trusted, or is for another name. If it is "
                "self-signed, copy it here and pair with --certificate."
            )
        case requests.ConnectionError() | requests.Timeout():
            return "The site can't be reached."
    return str(error)


def _parse(arguments: list[str]) -> Namespace:
    parser = ArgumentParser(
        "handweb station",
        description="Scan for a site. The first time, pair with the address and code that the "
        "site's Stations page shows.",
    )
    parser.add_argument("url", nargs="?", metavar="URL")
    parser.add_argument("code", nargs="?", metavar="CODE")
    parser.add_argument("--list", action="store_true", help="list this computer's scanners")
    parser.add_argument("--device", metavar="ADDRESS", help="which scanner, if there are several")
    parser.add_argument(
        "--certificate", type=existing_path, metavar="FILE", help="the site's, if it is self-signed"
    )
    parser.add_argument(
        "--file",
        type=Path,
        default=config_folder() / "station.json",
        help="where the pairing is kept (default: %(default)s)",
    )
    options = parser.parse_args(arguments)
    if not options.url:
        if options.device or options.certificate:
            parser.error("--device and --certificate are chosen when pairing: give URL and CODE.")
        return options
    if not options.code:
        parser.error("Give the pairing code after the address.")
    try:
        address = urlsplit(options.url)
    except ValueError:
        parser.error(f"{options.url} is not an address.")
    if address.scheme != "https" and not is_loopback(address.hostname or ""):
        parser.error("Hands cross a network only under TLS. Give an address that starts https://.")
    return options

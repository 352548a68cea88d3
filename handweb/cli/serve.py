"""`handweb serve`: the web server, the workers and the scheduler, started and stopped together."""

import ipaddress
import os
import signal
import socket
import ssl
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from handweb.cli.supervisor import Supervisor, command

QUEUES = ("capture", "recognition", "long")


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("handweb serve", description="Run the site, workers and scheduler.")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--host", default="127.0.0.1", help="other than loopback, only with TLS")
    parser.add_argument("--certificate", metavar="FILE", help="a TLS certificate, in PEM")
    parser.add_argument("--key", metavar="FILE", help="the certificate's private key")
    options = parser.parse_args(arguments)
    if options.key and not options.certificate:
        parser.error("--key needs --certificate.")
    if options.certificate:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(
                options.certificate, options.key
            )
        except OSError as error:
            parser.error(f"The certificate or its key can't be used: {error.strerror}.")
    elif not is_loopback(options.host):
        parser.error("Hands cross a network only under TLS. Give --certificate and --key.")
    return serve(options)


def serve(options: Namespace, first: Sequence[str] = ("prepare",)) -> int:
    """Run the commands in `first`, one after another, and then the site until it is stopped."""
    if problem := _why_unavailable(options.host, options.port):
        print(f"Can't listen on {options.host}:{options.port}: {problem}.", file=sys.stderr)
        return 1
    host = f"[{options.host}]" if ":" in options.host else options.host
    name = socket.gethostname() if options.host in ("0.0.0.0", "::") else host
    scheme = "https" if options.certificate else "http"
    address = os.environ.setdefault("HANDWEB_URL", f"{scheme}://{name}:{options.port}")

    web = ["web", f"--bind={host}:{options.port}"]
    web += [f"--{tls}={file}" for tls in ("certificate", "key") if (file := getattr(options, tls))]
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        for step in first:
            if status := subprocess.run(command([step])).returncode:
                return status
        with Supervisor([web, *(["worker", queue] for queue in QUEUES), ["scheduler"]]) as site:
            while not _is_listening(options.host, options.port):
                site.restart_stopped()
                time.sleep(0.1)
            print(f"handweb is running at {address}/ (Ctrl-C stops it)", flush=True)
            while True:
                site.restart_stopped()
                time.sleep(0.5)
    except KeyboardInterrupt:
        return 0


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _why_unavailable(host: str, port: int) -> str | None:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if not 0 < port < 2**16:
        return "a port is a number from 1 to 65535"
    try:
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        return f"{str(error.strerror).partition(' (')[0].lower()}. Try another --port"
    return None


def _is_listening(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), timeout=1).close()
    except OSError:
        return False
    return True

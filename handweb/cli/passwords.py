"""`handweb passwords`: the secrets that the containers of docker-compose.yml share."""

import secrets
from argparse import ArgumentParser
from pathlib import Path

from handweb.folders import write_secret


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("handweb passwords", description="Existing passwords are kept.")
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args(arguments).folder
    for service in ("postgres", "redis"):
        write_secret(folder / service, secrets.token_hex(32))
    write_secret(folder / "redis.conf", f"requirepass {(folder / 'redis').read_text()}\n")
    return 0

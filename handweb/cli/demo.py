"""`handweb demo`: the site, in a folder of its own, filled with synthetic subjects."""

import os
from argparse import ArgumentParser

from handweb.cli.serve import serve
from handweb.folders import data_folder

# Anyone can enter the demo as an administrator, so it must never reach a real site's data.
REAL_SITE = ("DATABASE_URL", "REDIS_URL", "HANDWEB_KEYS", "HANDWEB_URL", "HANDWEB_BEHIND_PROXY")


def main(arguments: list[str]) -> int:
    parser = ArgumentParser("handweb demo", description="Try the site with synthetic subjects.")
    parser.add_argument("--port", type=int, default=8001)
    parser.set_defaults(host="127.0.0.1", certificate=None, key=None)
    options = parser.parse_args(arguments)

    for variable in REAL_SITE:
        os.environ.pop(variable, None)
    os.environ.update(HANDWEB_DATA=f"{data_folder()}-demo", HANDWEB_DEMO="1")
    # A search in the demo finds SANE's simulated scanners, and leaves the network alone.
    (sane := data_folder() / "sane").mkdir(parents=True, exist_ok=True)
    sane.parent.chmod(0o700)
    (sane / "dll.conf").write_text("test\n")
    os.environ["SANE_CONFIG_DIR"] = str(sane)
    return serve(options, first=("prepare", "filldemo"))

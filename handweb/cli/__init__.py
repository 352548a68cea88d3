"""The `handweb` command."""

import io
import os
import signal
import sys
from importlib import import_module

# Each is a module here with a `main(arguments)`. They start without Django or Celery.
STANDALONE = {
    "serve": "Run the site, its workers and the scheduler.",
    "demo": "The same, in a folder of its own, with synthetic subjects.",
    "station": "Pair this computer's scanner with a site, and scan for it.",
    "inspect": "Show the landmarks, chain code and measurements of hands.",
    "compare": "Score every pair of hands.",
    "evaluate": "Measure error rates on a labelled folder, and write a report.",
    "fit": "Rebuild the matchers' parameters from labelled folders.",
    "passwords": "Generate the passwords of PostgreSQL and Redis, for docker-compose.yml.",
}
SITE = {
    "apikey": "Print a new API key.",
    "dataset": "Register a folder of labelled images for evaluations on the site.",
    "import": "Import subjects from a table, or enrol them from a folder or archive.",
    "backup": "Write the whole site to one file.",
    "restore": "Bring a backup back.",
    "doctor": "Check the database, broker, workers, scanners, key and files.",
    "rotatekey": "Replace the site's encryption key.",
    "resetpassword": "Print a link with which a member of staff sets a new password.",
    "help": "List every other command of the site.",
}


def main() -> int:
    name, *arguments = sys.argv[1:] or [""]
    if name in ("", "-h", "--help"):
        print("usage: handweb COMMAND [--help]\n")
        for command, summary in (STANDALONE | SITE).items():
            print(f"  {command:15}{summary}")
        return 0 if name else 2
    use_one_thread()
    if name in STANDALONE:
        return _run_standalone(name, arguments)

    from django.core.management import execute_from_command_line

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "handweb.settings")
    execute_from_command_line(["handweb", name, *arguments])
    return 0


def use_one_thread() -> None:
    """Work is spread over processes. Threads within each would only fight over the cores."""
    for variable in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(variable, "1")


def _run_standalone(name: str, arguments: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For file names in another encoding.
    try:
        status = import_module(f"handweb.cli.{name}").main(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would try to flush again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return status

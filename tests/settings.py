"""The real settings, in a folder that is thrown away. Jobs run at once, in the test's process."""

import atexit
import os
import shutil
import tempfile
from pathlib import Path

_folder = Path(tempfile.mkdtemp(prefix="handweb-tests-"))
atexit.register(shutil.rmtree, _folder, ignore_errors=True)

# A developer's own site must never be the one that is tested.
for _name in ("DATABASE_URL", "REDIS_URL", "HANDWEB_URL", "HANDWEB_DEMO", "HANDWEB_BEHIND_PROXY"):
    os.environ.pop(_name, None)
os.environ.update(HANDWEB_DATA=str(_folder / "data"), HANDWEB_KEYS=str(_folder / "keys"))
if os.environ.get("HANDWEB_TEST_DATABASE_URL"):
    os.environ["DATABASE_URL"] = os.environ["HANDWEB_TEST_DATABASE_URL"]

from handweb.settings import *  # noqa: E402, F403
from handweb.settings import DATA, DATABASES  # noqa: E402

if os.environ.pop("DATABASE_URL", None) is None:
    # A file, as on a real site, so that threads share it and erasure can be checked on disk.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA / "handweb.sqlite3")}

CELERY_TASK_ALWAYS_EAGER = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]

"""Imported by the workers of the fault tests.

While the file `kill-workers` is in the site's folder, the first worker to run each job gets a real
SIGKILL at the worst moment: with its first result written, and not yet committed.
"""

import os
import signal
from contextlib import contextmanager
from datetime import timedelta

from django.conf import settings

from handweb.jobs import work
from handweb.training import retraining

SWITCH = settings.DATA.parent / "kill-workers"

# So that the tests needn't wait as long for the sweep.
work.LEASE, work.HEARTBEAT_SECONDS = timedelta(seconds=8), 1
# A retraining that started by itself would get in the way of the tests' own.
retraining.SETTLE = timedelta(days=1)


def dying(transaction):
    @contextmanager
    def write_and_die(self):
        with transaction(self):
            yield
            if self.job.tries == 1 and SWITCH.exists():
                with SWITCH.open("a") as killed:
                    print(self.job.kind, file=killed)
                os.kill(os.getpid(), signal.SIGKILL)

    return write_and_die


work.Work.step, work.Work.commit = dying(work.Work.step), dying(work.Work.commit)

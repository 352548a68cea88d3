from handweb.audit.log import record
from handweb.audit.models import Verification
from handweb.audit.verifying import verify
from handweb.jobs.models import Queue
from handweb.jobs.registry import handler
from handweb.jobs.work import Work


@handler("verify_log", Queue.LONG)
def verify_log(work: Work) -> None:
    verification = Verification.objects.get(pk=work.target)
    verify(verification, work.progress)
    with work.commit():
        verification.save()
        record(
            work.actor,
            "audit.verified",
            entries=verification.entries,
            faults=verification.fault_count,
            checkpoint=verification.checkpoint_entry,
        )

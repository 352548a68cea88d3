from handweb.jobs.models import Queue
from handweb.jobs.registry import handler
from handweb.subjects.bulk import change_pending

handler("change_subjects", Queue.LONG)(change_pending)

from handweb.api.idempotency import forget_old_calls
from handweb.jobs.registry import periodic

periodic(seconds=600)(forget_old_calls)

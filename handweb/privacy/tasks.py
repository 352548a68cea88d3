from handweb.jobs.registry import periodic
from handweb.privacy.erasure import flush_erased

periodic(seconds=10)(flush_erased)

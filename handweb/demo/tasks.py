from handweb.capture.models import Station
from handweb.capture.stations import take_next
from handweb.demo.stations import take
from handweb.jobs.models import Queue
from handweb.jobs.registry import handler
from handweb.jobs.work import Work


@handler("take_virtual_scan", Queue.CAPTURE)
def take_virtual_scan(work: Work) -> None:
    if station := Station.objects.filter(pk=int(work.target)).first():
        take_next(station, take)

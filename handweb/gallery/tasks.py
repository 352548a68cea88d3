import logging
import threading
import time
from typing import Any

from celery.signals import worker_process_init
from django.db import DatabaseError, connection

from biometrics.extraction import EXTRACTOR_VERSION
from handweb.audit.log import SYSTEM, record
from handweb.capture.models import Scan
from handweb.celery import app
from handweb.gallery.hands import outdated_hands, refresh_hand
from handweb.gallery.index import gallery_index
from handweb.gallery.measuring import measure
from handweb.gallery.models import EnrolledHand
from handweb.jobs.models import Queue
from handweb.jobs.queue import enqueue_once
from handweb.jobs.registry import handler, periodic
from handweb.jobs.work import Work

logger = logging.getLogger(__name__)

FOLLOW_SECONDS = 1


@periodic(seconds=600)
def rebuild_if_outdated() -> None:
    if outdated_hands().exists():
        enqueue_once("rebuild_templates", actor=SYSTEM)


@handler("rebuild_templates", Queue.LONG)
def rebuild_templates(work: Work) -> None:
    """Measure kept images again, starting with the people who came most recently."""
    recent_first = outdated_hands().order_by("-subject__last_used_at")
    hand_ids = list(recent_first.values_list("pk", flat=True))
    for done, hand_id in enumerate(hand_ids):
        work.progress(done / len(hand_ids), f"{done:,} of {len(hand_ids):,} hands")
        scans = Scan.objects.filter(sample__hand=hand_id)
        outdated = scans.exclude(measured__version=EXTRACTOR_VERSION)
        rebuilt = [measure(scan).stored for scan in outdated]
        with work.step():
            still_enrolled = set(scans.values_list("pk", flat=True))
            for stored in rebuilt:
                if stored and stored.pk in still_enrolled:
                    stored.save()
            if hand := EnrolledHand.objects.filter(pk=hand_id).first():
                refresh_hand(hand)
    with work.commit():
        record(work.actor, "templates.rebuilt", hands=len(hand_ids), version=EXTRACTOR_VERSION)


@worker_process_init.connect
def follow_gallery(**_: Any) -> None:
    """Load the index before the first probe comes, and drop erased hands from memory at once."""
    recognises = Queue.RECOGNITION in app.amqp.queues.consume_from

    def follow() -> None:
        while True:
            try:
                if recognises or gallery_index().revision is not None:
                    gallery_index().catch_up()
            except DatabaseError:
                logger.warning("The search index can't reach the database.")
                connection.close()
            time.sleep(FOLLOW_SECONDS)

    gallery_index()  # Made here, so that the two threads can't each make one.
    threading.Thread(target=follow, daemon=True).start()

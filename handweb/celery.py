"""The Celery application. Its tasks are in each app's tasks.py."""

from celery import Celery
from kombu.transport import TRANSPORT_ALIASES

TRANSPORT_ALIASES["sqla"] = "handweb.broker:Transport"

app = Celery("handweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class JobsConfig(AppConfig):
    name = "handweb.jobs"

    def ready(self) -> None:
        # The site needs the handlers too, to know each job's queue.
        autodiscover_modules("tasks")

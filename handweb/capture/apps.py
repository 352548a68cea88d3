from importlib import import_module

from django.apps import AppConfig


class CaptureConfig(AppConfig):
    name = "handweb.capture"

    def ready(self) -> None:
        import_module("handweb.capture.scans")

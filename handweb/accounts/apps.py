from importlib import import_module

from django.apps import AppConfig


class AccountsConfig(AppConfig):
    name = "handweb.accounts"

    def ready(self) -> None:
        import_module("handweb.accounts.signals")

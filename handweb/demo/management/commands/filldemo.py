import shutil
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command

from handweb.accounts.roles import Role
from handweb.demo import administration, evaluations, imports, people, stations, studies, training
from handweb.demo.cast import Cast, demo_user
from handweb.jobs.queue import recognising_inline
from handweb.operations.base import SiteCommand
from handweb.subjects.models import Subject
from handweb.vault.secret import open_vault

PARTS = (people, stations, studies, imports, administration, evaluations, training)


class Command(SiteCommand):
    help = "Fill an empty demo with synthetic subjects. `handweb demo` calls it."

    def handle(self, **_: Any) -> None:
        if not settings.DEMO:
            raise CommandError("Only the demo is filled with synthetic subjects: run handweb demo.")
        unfinished = settings.DATA / "demo-being-filled"
        if unfinished.exists():  # It was interrupted, and half a demo would stay so for good.
            call_command("flush", interactive=False, verbosity=0)
            shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
            open_vault()
        if Subject.objects.exists():
            return
        unfinished.touch()
        self.stdout.write("Generating synthetic subjects...")
        self.stdout.flush()
        cast = Cast(demo_user(Role.ADMIN), demo_user(Role.OPERATOR), demo_user(Role.AUDITOR))
        with recognising_inline():
            for part in PARTS:
                part.fill(cast)
        unfinished.unlink()

from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError

from handweb.audit.log import COMMAND
from handweb.cli.options import add_dpi
from handweb.evaluations.datasets import register_dataset
from handweb.operations.base import SiteCommand, prepare_site


class Command(SiteCommand):
    help = "Register a folder of labelled images as a data set. The site keeps an encrypted copy."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)
        parser.add_argument("--name", help="by default the folder's")
        parser.add_argument("--source", required=True, help="who collected it, and on what terms")
        parser.add_argument(
            "--keep-until", required=True, type=date.fromisoformat, metavar="YYYY-MM-DD"
        )
        add_dpi(parser)

    def handle(self, folder: Path, name: str | None, **options: Any) -> None:
        prepare_site()
        described = {field: options[field] for field in ("source", "keep_until", "dpi")}
        try:
            dataset = register_dataset(
                folder, COMMAND, name=name or folder.resolve().name, **described
            )
        except ValidationError as error:
            raise CommandError(" ".join(error.messages)) from error
        self.stdout.write(f"Registered data set {dataset.pk}. {dataset.reading}")

"""Everything that the vault holds: sealed rows, and the files that belong to them."""

from collections.abc import Iterator

from django.apps import apps
from django.core.files.storage import default_storage

from handweb.vault.models import Sealed


def sealed_models() -> list[type[Sealed]]:
    return [model for model in apps.get_models() if issubclass(model, Sealed)]


def stored_names(folder: str = "") -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:  # Nothing has been stored yet.
        return
    yield from (folder + name for name in files)
    for inner in folders:
        yield from stored_names(f"{folder}{inner}/")


def files_and_owners() -> Iterator[tuple[str, Sealed | None]]:
    """Each stored file, with the row whose key opens it, or with None if that row is gone."""
    names_by_row: dict[str, list[str]] = {}
    for name in stored_names():
        names_by_row.setdefault(name.partition(".")[0], []).append(name)
    for model in sealed_models():
        if not default_storage.exists(str(model._meta.model_name)):
            continue
        for row in model._default_manager.only("wrapped_key").order_by().iterator():
            for name in names_by_row.pop(row.file_name("").removesuffix("."), ()):
                yield name, row
    for names in names_by_row.values():
        yield from ((name, None) for name in names)

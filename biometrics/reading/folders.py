"""Which of the files in a folder are meant as images."""

from collections.abc import Iterable
from pathlib import Path, PurePath

from biometrics.archives import is_visible

# Extensions are often wrong, so a file counts as an image unless it is known to be something else.
TABLES_AND_NOTES = {".csv", ".tsv", ".xlsx", ".xls", ".ods", ".txt", ".md", ".json", ".xmp"}


def find_images(paths: Iterable[Path | str]) -> list[Path]:
    """Files as they are given, and the images under each folder in order of name."""
    images: list[Path] = []
    for path in map(Path, paths):
        if path.is_dir():
            files = filter(Path.is_file, path.rglob("*"))
            images += sorted(file for file in files if may_be_image(file.relative_to(path)))
        else:
            images.append(path)
    return images


def may_be_image(relative: PurePath) -> bool:
    """Whether a path inside a folder or an archive is neither hidden, a table nor a note."""
    return relative.suffix.lower() not in TABLES_AND_NOTES and is_visible(relative.as_posix())

"""Arguments that the commands which read images share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from biometrics.reading import MAX_DPI, MIN_DPI, find_images


def add_paths(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=existing_path, metavar="PATH", help="an image or a folder"
    )


def add_dpi(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--dpi",
        type=resolution,
        metavar="N",
        help="the images' true resolution; without it sizes are in pixels (tags are not trusted)",
    )


def add_parameters(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--parameters",
        type=existing_path,
        metavar="FILE",
        help="a file from `handweb fit`, in place of the shipped parameters",
    )


def images_in(parser: ArgumentParser, paths: list[Path]) -> list[Path]:
    """The images that PATH names. None at all is a wrong call."""
    if not (images := find_images(paths)):
        parser.error(f"no images in {', '.join(map(str, paths))}")
    return images


def existing_path(text: str) -> Path:
    if not (path := Path(text)).exists():
        raise ArgumentTypeError(f"{text} does not exist")
    return path


def resolution(text: str) -> float:
    if not MIN_DPI <= (dpi := float(text)) <= MAX_DPI:
        raise ArgumentTypeError(f"give a resolution from {MIN_DPI:g} to {MAX_DPI:g} dpi")
    return dpi

"""The matchers by name."""

from importlib import import_module
from pkgutil import iter_modules

from biometrics.matching import matchers
from biometrics.matching.matcher import Matcher


def find_matchers() -> dict[str, type[Matcher]]:
    """Every Matcher that a file in `matchers/` defines, in the order of the files' names."""
    files = iter_modules(matchers.__path__, f"{matchers.__name__}.")
    return {
        kind.name: kind
        for file in files
        for kind in vars(import_module(file.name)).values()
        if isinstance(kind, type) and issubclass(kind, Matcher) and kind.__module__ == file.name
    }


MATCHERS = find_matchers()

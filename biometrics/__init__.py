"""The science of handweb, as a typed library with no Django, Celery or database.

from biometrics import DEFAULT_THRESHOLD, Fused, Template

is_match = Fused().score(Template.read(new), [Template.read(old)]) >= DEFAULT_THRESHOLD
"""

from importlib import import_module
from typing import TYPE_CHECKING

from biometrics.problems import Problem, Unusable

if TYPE_CHECKING:
    from biometrics.matching import (
        DEFAULT_THRESHOLD,
        Fused,
        Geometry,
        Parameters,
        Template,
        identification_threshold,
    )

__all__ = [
    "DEFAULT_THRESHOLD",
    "Fused",
    "Geometry",
    "Parameters",
    "Problem",
    "Template",
    "Unusable",
    "identification_threshold",
]


def __getattr__(name: str) -> object:
    # On demand, so that the scanner's child process starts without OpenCV.
    if name in __all__:
        return getattr(import_module("biometrics.matching"), name)
    raise AttributeError(f"module 'biometrics' has no attribute {name!r}")

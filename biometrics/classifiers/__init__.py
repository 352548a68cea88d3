"""The classifiers of the two papers, as scikit-learn estimators."""

from .base import Classifier, Progress
from .distances import NearestReference
from .features import all_sized
from .methods import PAPER_METHODS, PaperMethod
from .network import CodedNetwork
from .point_votes import PointVotes
from .storage import dump, load
from .svm import OneAgainstRestSvm

__all__ = [
    "PAPER_METHODS",
    "Classifier",
    "CodedNetwork",
    "NearestReference",
    "OneAgainstRestSvm",
    "PaperMethod",
    "PointVotes",
    "Progress",
    "all_sized",
    "dump",
    "load",
]

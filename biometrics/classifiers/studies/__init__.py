"""Each paper's own experiment, run on any hands and set beside the figures that it published."""

from .faundez_zanuy import FaundezZanuy
from .karlovcec import Karlovcec
from .preset import Preset, TooFewSubjects

__all__ = ["PRESETS", "Preset", "TooFewSubjects"]

PRESETS: dict[str, Preset] = {"faundez-zanuy": FaundezZanuy(), "karlovcec": Karlovcec()}

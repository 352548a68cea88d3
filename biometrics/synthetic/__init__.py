"""Generated hands with known ground truth, for the demo, tests and load. Never for accuracy."""

from biometrics.synthetic.hand import SyntheticHand, SyntheticScan, Truth
from biometrics.synthetic.mark import is_synthetic, marked_png

__all__ = ["SyntheticHand", "SyntheticScan", "Truth", "is_synthetic", "marked_png"]

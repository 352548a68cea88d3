"""Speed, as ratios measured side by side. Run one with `python -m benchmarks.NAME`."""

from handweb.cli import use_one_thread

use_one_thread()

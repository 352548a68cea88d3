"""What is read, and what is refused for its size."""

MAX_BYTES = 256 * 2**20
"""An uncompressed A4 scan at 600 dpi in 16-bit colour takes 200 MiB."""
MAX_PIXELS = 50_000_000
"""A4 at 600 dpi has 35 million, a legal-size bed 43, and a phone's largest photograph 48."""
MIN_DPI = 50
MAX_DPI = 600
WORKING_SIDE = 1100
"""An A4 bed keeps 63 to 94 dpi at this length, at which creases are still a pixel wide."""

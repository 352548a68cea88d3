"""Keys, and rows and files that are encrypted under them."""

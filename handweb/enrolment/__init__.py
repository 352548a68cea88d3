"""Sessions that take a subject's scans into the gallery."""

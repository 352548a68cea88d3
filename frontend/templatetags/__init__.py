"""Template tags for the components that all pages share."""

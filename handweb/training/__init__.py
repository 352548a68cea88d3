"""Model versions, and the choice of which one decides."""

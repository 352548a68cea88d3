"""Templates, enrolled hands and the search index."""

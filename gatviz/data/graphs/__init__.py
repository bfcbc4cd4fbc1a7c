"""A user's graph, and the features that are made for it."""

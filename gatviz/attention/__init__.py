"""Run a model once, and keep what its attention did."""

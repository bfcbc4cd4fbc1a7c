"""Weights that were computed elsewhere, as arrays or as a table."""

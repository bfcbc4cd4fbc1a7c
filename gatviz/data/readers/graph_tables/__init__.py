"""Graphs in tables: edge lists, matrices and node tables."""

"""Painting a Scene: in the app, in a notebook, or in a file."""

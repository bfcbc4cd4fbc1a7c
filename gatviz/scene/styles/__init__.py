"""Colours, widths and captions."""

"""Questions to ask of a record. Each public function returns a DataFrame."""

from gatviz.analysis.flatness import flatness

__all__ = ["flatness"]

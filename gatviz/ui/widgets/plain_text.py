"""Keeping users' text as text."""

import re


def plain(text: object) -> str:
    """Escape everything that Streamlit's Markdown could act on."""
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(text).split()))
    # Links and emoji are found after escapes are undone; a word joiner keeps them from matching.
    return re.sub(r"(\\[:@]|(?<=www)\\\.)", "\u2060\\1\u2060", escaped)

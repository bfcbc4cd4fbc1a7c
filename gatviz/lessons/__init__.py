"""The Learn page's lessons, one file each. Every figure in them is computed, and offline."""

from importlib import import_module

from gatviz.lessons.lesson import Lesson

# By the name in a link, which is also the file's.
LESSONS = {
    "isotropy": "Isotropic or anisotropic",
    "by_hand": "One layer by hand",
    "direction": "Attention is not symmetric",
    "shuffling": "Shuffle the nodes",
    "heads": "Several heads",
    "scores": "Other scores",
    "ranking": "Static or dynamic",
    "unseen": "A graph it has never seen",
    "transformer": "A Transformer is a GAT",
    "worth": "When attention matters",
    "cost": "What it costs",
}


def lesson(name: str) -> Lesson:
    found: Lesson = import_module(f"{__name__}.{name}").LESSON
    return found

"""Settings for a process that gatviz owns. Importing the package never applies them."""

import gc


def collect_garbage_rarely() -> None:
    """At Python's own rate, a third of the time to import torch goes on collections."""
    gc.set_threshold(50_000)

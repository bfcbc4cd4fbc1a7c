"""How slow work says how far it has come."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Gets what is being done, and the share of it that is finished.
Progress = Callable[[str, float], object]


@contextmanager
def terminal_progress() -> Iterator[Progress]:
    from tqdm import tqdm

    bars: dict[str, tqdm] = {}

    def show(activity: str, share: float) -> None:
        if activity not in bars:
            bars[activity] = tqdm(
                desc=activity, total=1.0, bar_format="{l_bar}{bar}| {elapsed}", leave=False
            )
        bars[activity].update(share - bars[activity].n)

    try:
        yield show
    finally:
        for bar in bars.values():
            bar.close()

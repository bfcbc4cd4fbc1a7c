"""The sentences around a picture."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.types import Tips

TIPS = Tips(
    edge="{receiver} hears {sender}: {value}",
    loop="{receiver} hears itself: {value}",
    cell="{receiver} hears {sender}",
)


def guide(noun: str) -> str:
    return (
        f"Each {noun} listens to its neighbours, and an arrow points at the listener. "
        "Attention learns the weights; GCN's are fixed. Wider and more orange is heard more."
    )


def notes(attention: Attention, layout: Layout, focus: int, around: np.ndarray) -> list[str]:
    found = []
    if words := attention.naming.words(focus, 16):
        found.append(f"Its rarest words: {', '.join(words)}.")
    if not np.isin(around, attention.nodes).all():
        found.append(
            "Some neighbours were not recorded in the last layer, so what they hear there is left "
            "out. Open one, or add it to nodes=, to see it."
        )
    return [*found, *layout.notes]


def warning(attention: Attention) -> str:
    reason = attention.data.domain.novelty(attention.graph or 0, attention.card)
    return f"Unlike the training set, so do not trust this: {reason}." if reason else ""

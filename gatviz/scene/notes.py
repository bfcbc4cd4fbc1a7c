"""The sentences around a picture."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.core.wording import counted
from gatviz.data.naming import Naming
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.types import Row, Tips

MAX_RELATIONS, MAX_SENDERS = 8, 6
TIPS = Tips(
    edge="{receiver} hears {sender}: {value}",
    loop="{receiver} hears itself: {value}",
    cell="{receiver} hears {sender}",
)


def title(naming: Naming, node: int) -> str:
    """A name such as `paper 7` says what it is by itself."""
    name, kinds = naming.name(node), getattr(naming.domain, "node_types", ())
    if name.rpartition(" ")[0] in kinds:
        return name[0].upper() + name[1:]
    return f"{naming.noun.capitalize()} {name}"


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


def relations(rows: list[Row]) -> list[str]:
    """For a still figure, which has no table and no tooltips."""
    senders: dict[str, list[str]] = {}
    for row in rows:
        if "relation" in row:
            senders.setdefault(row["relation"], []).append(row["name"])
    parts = [f"{relation} ({_some(names)})" for relation, names in senders.items()]
    told = "; ".join(parts[:MAX_RELATIONS]) + "; …" * (len(parts) > MAX_RELATIONS)
    return [f"It hears along {counted(len(parts), 'relation')}: {told}."] if parts else []


def _some(names: list[str]) -> str:
    more = len(names) - MAX_SENDERS
    return ", ".join(names[:MAX_SENDERS]) + f" and {more:,} more" * (more > 0)


def warning(attention: Attention) -> str:
    reason = attention.data.domain.novelty(attention.graph or 0, attention.card)
    return f"Unlike the training set, so do not trust this: {reason}." if reason else ""

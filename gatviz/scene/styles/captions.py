"""What a panel's weights show, in words."""

import numpy as np

from gatviz.attention.record import Attention
from gatviz.core.flatness import is_flat, total_variation
from gatviz.core.wording import share_text
from gatviz.scene.aligned_edges import AlignedEdges, Weighting


def flatness_text(moved: float, sender: str = "sender") -> str:
    if moved < 1e-6:
        return f"Flat: every {sender} has the same weight."
    if is_flat(moved):
        return f"Nearly flat: only {moved:.1%} of the weight has moved from uniform."
    return f"{moved:.0%} of the weight has moved from uniform."


def weights_text(
    edges: AlignedEdges, weighting: Weighting, into_focus: np.ndarray, record: Attention | None
) -> str:
    """Of the focus's weights. With no `record`, they are GCN's."""
    heard = np.flatnonzero(into_focus & ~np.isnan(weighting.weights))
    total = float(weighting.weights[heard].sum())
    raw = f"Raw weights sum to {total:.2f}; colours show shares."
    if record is None or not record.config.softmax:
        return raw
    if not len(heard):
        return "It hears no one."
    even = None if weighting.even is None else weighting.even[heard]
    grouped = even is not None and abs(even.sum() - 1) > 1e-3
    moved = float(total_variation(weighting.shares[heard], weighting.uniform[heard], np.sum))
    if even is not None and grouped:
        return _within_groups(record, edges.relations[heard], even, total, moved)
    if abs(total - 1) > 1e-3:
        changed = f"Changed after the softmax, they sum to {total:.2f}; colours show shares."
        # Only in a model that was watched is it known that there was a softmax.
        watched = any(layer.name for layer in record.layers)
        return changed if watched and not record.changes else raw
    return flatness_text(moved) if len(heard) > 1 else "With one sender there is nothing to choose."


def no_weight_text(edges: AlignedEdges, into_focus: np.ndarray, record: Attention | None) -> str:
    """Why all the focus's weights are 0. With no `record`, they are GCN's."""
    made = {change.kind for change in record.changes} if record else set()
    fixed = record is None or not record.config.softmax or "gcn" in made
    if fixed and not np.nansum(edges.gcn.weights[into_focus]):
        return "No weights: GCN's go by degree, and these senders have degree 0."
    return "Switched off: it sends nothing." if "head" in made else "All its weights here are 0."


def difference_text(shares: np.ndarray, gcn: np.ndarray) -> str:
    """Of the focus's shares. Weights that are all 0 have none, and so have not moved."""
    if not (gcn > 0).any():
        return "GCN gives these edges no weight, so there are no shares to compare."
    if not (shares > 0).any():
        return "This head gives these edges no weight, so there are no shares to compare."
    return (
        f"{total_variation(shares, gcn, np.nansum):.0%} of the weight goes elsewhere than in GCN."
    )


def _within_groups(
    record: Attention, relations: np.ndarray, even: np.ndarray, total: float, moved: float
) -> str:
    """`even` is what equal scores would give each of the focus's edges."""
    groups = float(even.sum())
    if groups < 1 and total < 1 and any(step.virtual for step in record.pooling):
        rest = share_text(1 - total)
        return f"A virtual node, which is not drawn, gets {rest}.\nUniform counts it as a sender."
    if abs(groups - len(set(relations.tolist()))) > 1e-3:
        return (
            f"The softmax did not run over just these edges, so they sum to {total:.2f}.\n"
            "Colours show the ratio to uniform in each edge's own group."
        )
    lead = f"Softmax and uniform are within each of {groups:.0f} relations."
    if abs(total - groups) > 1e-3 * groups:
        cause = "With the changes made," if record.changes else "Changed after the softmax,"
        return f"{lead}\n{cause} they sum to {total:.2f}."
    if (even > 1 - 1e-6).all():
        return f"{lead}\nWith one sender in each there is nothing to choose."
    return f"{lead}\n{flatness_text(moved, 'sender in a relation')}"

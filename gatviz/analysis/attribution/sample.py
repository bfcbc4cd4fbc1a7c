"""Choosing the predictions whose explanations are tested, and saying which they are."""

import numpy as np
import torch

from gatviz.analysis.attribution.methods import MAX_NEIGHBOURS, Prediction
from gatviz.attention.adapters.adapter import Ability, adapter_of
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change, Changes, numbers_of
from gatviz.core.wording import counted
from gatviz.nn.interventions import surviving

# A ranking of fewer says little.
MIN_CANDIDATES = 3


def sample_of(attention: Attention, rows: np.ndarray, most: int) -> list[Prediction]:
    """Up to `most` of these rows of `outputs`, at random, under the record's changes."""
    adapter, level = adapter_of(attention, Ability.MASKS), attention.config.task.level
    pool, changes = attention.examples[rows], _overall_changes(attention)
    sizes = _candidate_counts(attention, changes)[pool]
    pool = pool[(sizes >= MIN_CANDIDATES) & (sizes <= level.most_candidates)]
    if attention.substructure:
        pool = np.array([k for k in pool.tolist() if attention.true_nodes(k)], dtype=int)
    if not len(pool) or most < 1:
        needed = level.noun(
            f"{MIN_CANDIDATES} or more neighbours",
            f"{MIN_CANDIDATES} to {level.most_candidates} {attention.data.domain.node_noun}s",
        )
        among = ", with the true ones among them" * bool(attention.substructure)
        raise GatvizError(f"No example to test on has {needed} to rank{among}.")
    picked = np.sort(np.random.default_rng(0).permutation(pool)[:most])
    return [Prediction(adapter, example, changes=changes) for example in picked.tolist()]


def sample_text(attention: Attention, count: int, held_out: bool) -> str:
    removed = attention.config.task.level.noun(
        f"up to {MAX_NEIGHBOURS} edges into each node were",
        f"each {attention.data.domain.node_noun} was",
    )
    tested = counted(count, "held-out prediction" if held_out else "prediction")
    caveat = "" if held_out else " None is known to be held out from training."
    return f"For {tested}, {removed} removed, one at a time.{caveat}"


def _overall_changes(attention: Attention) -> Changes:
    """The record's changes, with nodes numbered over the whole data set."""
    start = attention.naming.span.start
    return tuple(
        Change(c.kind, tuple(node + start for node in c.numbers)) if c.removes else c
        for c in attention.changes
    )


def _candidate_counts(attention: Attention, changes: Changes) -> np.ndarray:
    """For each example of the data set, without those that the changes remove."""
    graph, level = attention.data.graph, attention.config.task.level
    counts = level.candidate_counts(graph)
    if not any(change.removes for change in changes):
        return counts.numpy()
    if level.pooled:
        nodes = torch.tensor(numbers_of(changes, "node"), dtype=torch.long).unique()
        losers = graph.graph_of(nodes)
    else:
        senders, receivers = graph.edge_index
        losers = receivers[~surviving(changes, senders, receivers) & (senders != receivers)]
    return (counts - losers.bincount(minlength=len(counts))).numpy()

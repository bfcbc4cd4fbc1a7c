"""Nodes that are worth a look: ranked lists, and a map."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from gatviz.analysis.statistics.errors import errors, held_out
from gatviz.analysis.statistics.shares import Shares, find_sorted, layers_of
from gatviz.attention.record import Attention
from gatviz.attention.same_graph import check_same_graph
from gatviz.core.errors import GatvizError


class Ranking(NamedTuple):
    title: str
    meaning: str


LISTS = {
    "sharpest": Ranking("Sharpest attention", "The share of weight that has moved from uniform."),
    "disagreement": Ranking("Heads disagree most", "How far the heads are from their mean."),
    "unlike_gcn": Ranking("Furthest from GCN", "The share of weight that GCN puts elsewhere."),
    "asymmetry": Ranking("Most asymmetric", "How far two directions differ, beyond uniform's gap."),
    "beats_gcn": Ranking("Right where GCN is wrong", "How much smaller the error is than GCN's."),
    "loses_to_gcn": Ranking("Wrong where GCN is right", "How much larger the error is than GCN's."),
}
# With fewer senders, the self-loop included, any preference looks extreme.
MIN_SENDERS = 4
MAP_POINTS = 2000


def find(attention: Attention, twin: Attention | None = None, top: int = 10) -> pd.DataFrame:
    """`list, graph, node, name, layer, head, value`: the `top` nodes of each of `LISTS`.

    The two lists on who is right need labels, and `twin`: a record of GCN on the same nodes.
    For a quantity they rank by the gap between the two errors. Of a survey, they hold only
    held-out examples.
    """
    check_same_graph(attention, twin, "twin")
    measures = _measures(attention)
    busy = measures.senders >= min(MIN_SENDERS, measures.senders.max())
    ranked = [measures[busy & (measures.value > 1e-6)]] + (
        [_contest(attention, twin, measures)] if twin and attention.fits_labels else []
    )
    best = pd.concat(ranked).query("value > 0").sort_values("value", ascending=False, kind="stable")
    best = best.drop_duplicates(["list", "node"]).groupby("list").head(top)
    best = best.sort_values("list", key=lambda names: names.map(list(LISTS).index), kind="stable")
    return _located(attention, best, ["list"], ["layer", "head", "value"])


def node_map(attention: Attention) -> pd.DataFrame:
    """`graph, node, name, x, y, label, error, sharpness`, for up to `MAP_POINTS` nodes.

    x and y are the first two principal components of the last layer's values and the outputs.
    The error is 1 minus the probability of the true class, or the size of a quantity's miss.
    """
    count, last = len(attention.nodes), layers_of(attention)[-1]
    rows = np.sort(np.random.default_rng(0).permutation(count)[:MAP_POINTS])
    nodes = attention.nodes[rows]
    values = last.values[places := find_sorted(last.nodes, nodes)].reshape(len(rows), -1)
    blocks = [np.where(places[:, None] < 0, np.nan, values), attention.node_outputs[rows]]
    centred = [np.ma.masked_invalid(block).anom(0).filled(0) for block in blocks]
    joined = np.hstack(
        [*(b / max(np.linalg.norm(b), 1e-12) for b in centred), np.zeros((len(rows), 1))]
    )
    x, y = (joined @ np.linalg.eigh(joined.T @ joined)[1][:, :-3:-1]).T
    sharpness = _measures(attention).query("list == 'sharpest'").groupby("node").value.max()
    frame = pd.DataFrame(
        {
            "node": nodes,
            "x": x,
            "y": y,
            "error": errors(attention)[_rows_of(attention, nodes)],
            "sharpness": sharpness.reindex(nodes).to_numpy(),
        }
    )
    kinds = attention.naming.kinds(nodes)
    labels = "" if kinds is None else [kind or "" for kind in kinds]
    rest = ["x", "y", "label", "error", "sharpness"]
    return _located(attention, frame.assign(label=labels), [], rest)


def _measures(attention: Attention) -> pd.DataFrame:
    """For each list, layer and node, the head with the largest value."""
    frames = []
    for index, layer in enumerate(layers_of(attention)):
        shares = Shares(layer)
        both_ways, departure = shares.reverse >= 0, shares.heads - shares.uniform
        gaps = np.abs(departure - departure[shares.reverse]) * both_ways[:, None]
        values = {
            "sharpest": shares.from_uniform,
            "disagreement": shares.distance(shares.heads, shares.mean),
            "unlike_gcn": shares.distance(shares.heads, shares.gcn) * shares.has_gcn[:, None],
            "asymmetry": shares.total(gaps) / np.maximum(shares.total(both_ways), 1)[:, None],
        }
        kept = np.isin(shares.receivers, attention.nodes)
        for name, table in values.items():
            value = table.mean(1) if name == "disagreement" else table.max(1)
            columns = {
                "node": shares.receivers,
                "head": table.argmax(1),
                "value": value,
                "senders": shares.degrees,
            }
            frames.append(pd.DataFrame(columns)[kept].assign(list=name, layer=index))
    return pd.concat(frames, ignore_index=True)


def _contest(attention: Attention, twin: Attention, measures: pd.DataFrame) -> pd.DataFrame:
    """Each example is opened at its sharpest node and head."""
    rows = find_sorted(twin.examples, attention.examples)
    if (rows < 0).any():
        raise GatvizError("The twin must be recorded on the same nodes.")
    if not twin.fits_labels:
        raise GatvizError(
            "The twin must predict the same labels. Say what it gives, with returns=."
        )
    sharpest = measures.query("list == 'sharpest'").sort_values("value", ascending=False)
    sharpest = sharpest.assign(row=_rows_of(attention, sharpest.node.to_numpy())).drop_duplicates(
        "row"
    )
    lead = errors(twin)[rows] - errors(attention)
    correct = attention.config.task.objective.correct
    ours, theirs = (correct(o, attention.labels) for o in (attention.outputs, twin.outputs[rows]))
    if ours is not None and theirs is not None:
        lead = np.abs(lead) * (ours.astype(int) - theirs)
    if attention.graph is None:
        lead = np.where(np.isin(np.arange(len(lead)), held_out(attention)), lead, 0)
    value = lead[sharpest.row.to_numpy()]
    return sharpest.assign(
        list=np.where(value > 0, "beats_gcn", "loses_to_gcn"), value=np.abs(value)
    )


def _rows_of(attention: Attention, nodes: np.ndarray) -> np.ndarray:
    return np.searchsorted(attention.examples, attention.examples_of(nodes))


def _located(
    attention: Attention, frame: pd.DataFrame, before: list[str], after: list[str]
) -> pd.DataFrame:
    """With the columns that say which node a row is about, between these others."""
    naming, nodes = attention.naming, frame.node.to_numpy()
    graphs, within = naming.locate(nodes)
    columns = naming.columns("node", nodes)
    names = [naming.name(node) for node in nodes.tolist()]
    own = {"graph": graphs, **(columns if len(columns) > 1 else {"node": within}), "name": names}
    return frame.assign(**own).reset_index(drop=True)[[*before, *own, *after]]

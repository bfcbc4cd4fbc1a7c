"""Reading back the table that `to_frame` makes."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from gatviz.attention.given.arrays import node_numbers
from gatviz.attention.given.layer import GivenLayer
from gatviz.attention.record import NodeWeights
from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.domain import Domain
from gatviz.data.naming import Naming
from gatviz.data.pyg.typed_graphs import TypedGraphs

ENDS = ("receiver", "sender")
_NEEDED = ("layer", "head", "sender", "receiver", "weight")


class Table(NamedTuple):
    layers: list[GivenLayer]
    pooling: list[NodeWeights]
    domain: Domain  # without the nodes' names
    names: dict[int, str]
    notes: list[str]


def read_table(frame: pd.DataFrame, naming: Naming | None) -> Table:
    """`naming` is of the data, if that was given too."""
    frame = frame.rename(columns=lambda name: str(name).strip().lower()).dropna(how="all")
    if (missing := [name for name in _NEEDED if name not in frame]) or frame.empty:
        lack = f"has no column {listed(missing)}" if missing else "is empty"
        raise GatvizError(f"The table {lack}. It must be like attention.to_frame().")
    if "graph" in frame and frame.graph.nunique() > 1:
        raise GatvizError("The table covers several graphs. Give one's rows: query('graph == 0').")
    pools = (frame["kind"] == "pooling").to_numpy() if "kind" in frame else False
    # Pooling has no receiver, and what stands in for it here is not used.
    frame = frame.assign(
        pools=pools,
        **{
            name: frame[name].mask(pools | np.zeros(len(frame), bool), frame[twin])
            for name in frame.filter(regex="^receiver")
            if (twin := name.replace("receiver", "sender")) in frame
        },
    )
    frame = frame.assign(**{name: _whole(frame[name]) for name in _NEEDED[:4]})
    frame, domain = _numbered(frame, naming) if "sender_type" in frame else (frame, Domain())
    if "relation" in frame:
        codes, relations = pd.factorize(frame.relation)
        frame = frame.assign(relation=codes)
        domain = replace(domain, relation_names=[str(name) for name in relations])
    steps = [(bool(rows.pools.iloc[0]), _layer(rows)) for _, rows in frame.groupby("layer")]
    pooling = [NodeWeights("", each.senders, each.weights) for pooled, each in steps if pooled]
    layers = [each for pooled, each in steps if not pooled]
    return Table(layers, pooling, domain, _names(frame), _renumbering(frame))


def _whole(column: pd.Series) -> np.ndarray:
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)
    return node_numbers(numbers, f"The column {column.name!r}")


def _numbered(frame: pd.DataFrame, naming: Naming | None) -> tuple[pd.DataFrame, Domain]:
    """Nodes that are counted within their types get numbers over the whole graph."""
    if "receiver_type" not in frame:
        raise GatvizError("The table has sender_type, so it needs receiver_type too.")
    codes, kinds = pd.factorize(pd.concat([frame[f"{end}_type"] for end in ENDS]))
    if (codes < 0).any():
        raise GatvizError("Some of the table's nodes have no type.")
    pairs = np.stack([codes, np.concatenate([frame[end] for end in ENDS])], 1)
    present, nodes = np.unique(pairs, axis=0, return_inverse=True)
    types = [str(kind) for kind in kinds]
    if naming:
        nodes = _in_data(naming, types, present)[nodes]
    names = [f"{types[kind]} {number}" for kind, number in present.tolist()]
    domain = TypedGraphs(names, node_types=types, types=present[:, 0], numbers=present[:, 1])
    return frame.assign(**dict(zip(ENDS, nodes.reshape(2, -1), strict=True))), domain


def _in_data(naming: Naming, types: list[str], present: np.ndarray) -> np.ndarray:
    found = []
    for code, kind in enumerate(types):
        nodes, numbers = naming.domain.nodes_of_type(kind)
        inside = (nodes >= naming.span.start) & (nodes < naming.span.stop)
        places = pd.Index(numbers[inside]).get_indexer(present[present[:, 0] == code, 1])
        if (places < 0).any():
            raise GatvizError(f"The table has a {kind} that data does not have.")
        found.append(nodes[inside][places] - naming.span.start)
    return np.concatenate(found)


def _layer(rows: pd.DataFrame) -> GivenLayer:
    keys = [*ENDS, *(["relation"] if "relation" in rows else [])]
    rows, heads = rows.sort_values(["head", *keys], kind="stable"), rows["head"].nunique()
    edges, first = rows[keys].to_numpy(), rows.iloc[: len(rows) // heads]
    even = rows["head"].value_counts().nunique() == 1
    if not even or (edges.reshape(heads, -1, len(keys)) != edges[: len(first)]).any():
        raise GatvizError(
            f"The heads of layer {rows.layer.iloc[0]} have different edges. Give all of its rows."
        )

    def by_head(name: str) -> Any:
        if name not in rows:
            return None
        numbers = pd.to_numeric(rows[name], errors="coerce").to_numpy(np.float32, na_value=np.nan)
        return np.ascontiguousarray(numbers.reshape(heads, -1).T)

    weights, gcn = by_head("weight"), by_head("gcn")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise GatvizError("The column 'weight' must hold numbers from 0 up, with no gaps.")
    related = "relation" in rows and (first.relation >= 0).any()
    return GivenLayer(
        first.sender.to_numpy(),
        first.receiver.to_numpy(),
        weights,
        all_pairs=gcn is not None and bool((gcn == 0).any()),
        scores=by_head("score"),
        gcn=None if gcn is None else gcn[:, 0],
        relations=first.relation.to_numpy() if related else None,
    )


def _names(frame: pd.DataFrame) -> dict[int, str]:
    named = (
        frame[[end, f"{end}_name"]].dropna().drop_duplicates(end).convert_dtypes()
        for end in ENDS
        if f"{end}_name" in frame
    )
    return {int(node): str(name) for each in named for node, name in each.itertuples(index=False)}


def _renumbering(frame: pd.DataFrame) -> list[str]:
    heads = frame.groupby("layer")["head"]
    whole = (heads.max() + 1 == heads.nunique()).all() and frame.layer.max() + 1 == heads.ngroups
    return [] if whole else ["The table lacks some layers or heads, so the rest count from 0."]

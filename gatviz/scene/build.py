"""From a record to a Scene."""

import math

import numpy as np

from gatviz.analysis.overview import sharpest_node
from gatviz.attention.record import Attention
from gatviz.catalogue.scorers import model_title
from gatviz.data.dataset import NO_CLASS
from gatviz.errors import GatvizError, check_index
from gatviz.scene import scales
from gatviz.scene.coats import Painter
from gatviz.scene.field import Field, numbers, take
from gatviz.scene.layout import Layout
from gatviz.scene.naming import Naming
from gatviz.scene.rings import MAX_NEIGHBOURS, ring_layout
from gatviz.scene.types import Group, Matrix, Row, Scene
from gatviz.scene.verdicts import verdicts
from gatviz.scene.views import MEAN, OVERLAY, ViewGrid

# A drawing up to this wide leaves room for the table beside the two panels.
NARROW = 640


def build_scene(
    attention: Attention,
    node: int | str | None = None,
    *,
    layer: int | None = None,
    head: int | str | None = None,
    hops: int = 1,
    magnify: float = 1,
    twin: Attention | None = None,
    other: Attention | None = None,
) -> Scene:
    """Every layer and head at once. `twin` adds GCN's prediction, and `other` a second model."""
    _check_options(attention, hops, magnify, twin, other)
    naming = Naming(attention.data, attention.graph)
    focus = _focus(attention, naming, node)
    all_pairs = attention.config.design.all_pairs
    hops = 1 if all_pairs or naming.molecule else hops
    around = _around(attention, focus)
    field = Field(attention, np.arange(attention.num_nodes) if naming.molecule else around)
    layout = _layout(field, naming, focus, around, hops)
    records = _named(attention, other)
    grid = ViewGrid(Painter(field, layout, focus, magnify), records, focus, around, hops)
    all_heads = {each.heads for record in records.values() for each in record.layers}
    has_gcn = any(record.config.scorer == "gcn" for record in records.values())
    groups = _groups(naming, [*around, *(node["id"] for node in layout.drawing["nodes"])])
    return Scene(
        **layout.drawing,
        model=repr((attention.config, attention.card and attention.card.seed, list(records))),
        title=f"{naming.noun.capitalize()} {naming.name(focus)}",
        noun=naming.noun,
        focus=focus,
        wide=hops == 2 or layout.drawing["extent"][0] > NARROW,
        cut=len(layout.cut) > 0,
        drop=scales.DROP,
        colours=scales.COLOURS,
        coats=grid.coats,
        views=grid.views,
        start=_start(grid, attention, layer, head),
        legends={
            "ratio": scales.ratio_legend(magnify),
            "difference": scales.difference_legend(magnify),
            **{f"heads{heads}": scales.heads_legend(heads) for heads in all_heads},
        },
        rows=_rows(field, naming, focus, around, groups),
        groups=groups,
        added_noun=_added_noun(field, naming),
        verdicts=verdicts(records | ({"GCN": twin} if twin and not has_gcn else {}), focus),
        matrix=_matrix(field, naming) if all_pairs else None,
        notes=_notes(field, naming, focus, around),
    )


def _check_options(
    attention: Attention, hops: int, magnify: float, *others: Attention | None
) -> None:
    for record in (attention, *filter(None, others)):
        if not isinstance(record, Attention):
            raise GatvizError(f"Expected the result of gatviz.record, not {type(record).__name__}.")
        if (record.data.name, record.graph, record.num_nodes) != (
            attention.data.name,
            attention.graph,
            attention.num_nodes,
        ):
            raise GatvizError("Models can be compared only on the same graph. Record both on it.")
    other = others[-1]
    if other and other.config.design.all_pairs and not attention.config.design.all_pairs:
        raise GatvizError(
            "A Transformer attends over more pairs than this model has edges, so make it the "
            "main model and compare this one with it."
        )
    if hops not in (1, 2):
        raise GatvizError(f"hops must be 1 or 2, not {hops!r}.")
    if not (isinstance(magnify, int | float) and math.isfinite(magnify) and magnify >= 1):
        raise GatvizError(f"magnify must be a number of at least 1, not {magnify!r}.")


def _focus(attention: Attention, naming: Naming, node: int | str | None) -> int:
    focus = sharpest_node(attention) if node is None else naming.find(node)
    if focus not in attention.nodes:
        raise GatvizError(
            f"Node {naming.name(focus)} was not recorded. Add it to nodes= in gatviz.record."
        )
    return focus


def _around(attention: Attention, focus: int) -> np.ndarray:
    """The focus and everything that it hears or that hears it, recorded or not."""
    if attention.config.design.all_pairs:
        return np.arange(attention.num_nodes)
    return attention.data.graph.part(attention.graph).neighbours(focus).numpy()


def _layout(field: Field, naming: Naming, focus: int, around: np.ndarray, hops: int) -> Layout:
    if naming.molecule is None:
        return ring_layout(field, naming, focus, around, hops)
    from gatviz.scene.skeleton import molecule_layout

    return molecule_layout(field, naming, focus)


def _named(attention: Attention, other: Attention | None) -> dict[str, Attention]:
    title = model_title(attention.config)
    if other is None:
        return {title: attention}
    second = model_title(other.config)
    return {title: attention, f"Other {second}" if second in (title, "GCN") else second: other}


def _start(grid: ViewGrid, attention: Attention, layer: int | None, head: int | str | None) -> int:
    """The view asked for. What is left open goes to the head that most favours a neighbour."""
    layers = attention.layers
    if layer is not None:
        layers = (layers[check_index(layer, len(layers), "layer")],)
    most_heads = max(each.heads for each in layers)
    if head in (MEAN, OVERLAY):
        head = head if most_heads > 1 else 0
    elif isinstance(head, str):
        raise GatvizError(f"head must be a number, {MEAN!r} or {OVERLAY!r}, not {head!r}.")
    elif head is not None:
        head = check_index(head, most_heads, "head")
    matches = [
        index
        for index, view in enumerate(grid.views)
        if layer in (None, view["layer"])
        and (isinstance(view["head"], int) if head is None else view["head"] == head)
    ]
    return max(matches, key=grid.favours.__getitem__)


def _groups(naming: Naming, nodes: list[int]) -> list[Group]:
    """The classes in view, in their own order."""
    classes, firsts = np.unique(naming.classes[nodes], return_index=True)
    return [naming.group(nodes[first]) for first in firsts] if classes.max() > NO_CLASS else []


def _rows(
    field: Field, naming: Naming, focus: int, around: np.ndarray, groups: list[Group]
) -> list[Row]:
    places = field.find(around, focus)
    added_noun = _added_noun(field, naming) or ""
    gcn, added = numbers(take(field.gcn.weights, places)), take(field.added, places) == 1
    return [
        Row(
            node=node,
            name=naming.name(node),
            group=groups.index(naming.group(node)) if groups else None,
            note="self" if node == focus else added_noun if added[row] else "",
            gcn=gcn[row],
        )
        for row, node in enumerate(around.tolist())
    ]


def _added_noun(field: Field, naming: Naming) -> str | None:
    if not field.added.any():
        return None
    if field.attention.config.design.all_pairs:
        return "no bond" if naming.molecule else "no edge"
    return "planted"


def _matrix(field: Field, naming: Naming) -> Matrix:
    real = ~field.added & (field.senders != field.receivers)
    return Matrix(
        names=[naming.name(node) for node in range(len(naming.span))],
        edges=np.stack([field.receivers[real], field.senders[real]], 1).tolist(),
    )


def _notes(field: Field, naming: Naming, focus: int, around: np.ndarray) -> list[str]:
    notes = []
    if words := naming.words(focus, 16):
        notes.append(f"Its rarest words: {', '.join(words)}.")
    if not np.isin(around, field.attention.nodes).all():
        notes.append(
            "The neighbours were not recorded in the last layer, so what they hear there is left "
            "out. Add them to nodes= to see it."
        )
    if naming.molecule is None and len(around) - 1 > MAX_NEIGHBOURS:
        notes.append(
            f"The picture has the {MAX_NEIGHBOURS} neighbours that matter most in any head. "
            f"The table has all {len(around) - 1:,}."
        )
    return notes

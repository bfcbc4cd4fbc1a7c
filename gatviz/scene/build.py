"""From a record to a Scene."""

import math
import zlib

import numpy as np

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.analysis.statistics.sharpest import sharpest_node
from gatviz.attention.contributions import Contributions
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError, check_index, look_up
from gatviz.core.objectives import NO_CLASS
from gatviz.data.naming import Naming
from gatviz.scene import offers
from gatviz.scene.aligned_edges import AlignedEdges, numbers, take
from gatviz.scene.head_grid import MEAN, OVERLAY, ViewGrid
from gatviz.scene.layout.geometry import Layout
from gatviz.scene.layout.rings import MAX_NEIGHBOURS, ring_layout
from gatviz.scene.prediction_cards import prediction_cards
from gatviz.scene.styles import scales
from gatviz.scene.styles.influence import contribution, flow
from gatviz.scene.styles.panel_styles import Painter
from gatviz.scene.types import Column, Group, Matrix, Row, Scene, Steps

# A drawing up to this wide leaves room for the table beside the two panels.
NARROW = 640
_SURVEY = "A survey covers many places at once. Draw the result of gatviz.record."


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
    beside: str | None = None,
    before: Attention | None = None,
    contributions: Contributions | None = None,
    steps: Steps | None = None,
    with_flow: bool = False,
) -> Scene:
    """Every layer and head at once. `twin` adds GCN's prediction, and `other` a second model.

    After changes, the record from `before` them takes the place of both.
    """
    _check_options(attention, hops, magnify, twin, other)
    naming, base = attention.naming, attention
    if before:
        base, other, twin = before, before, None
    focus = focus_of(attention, node)
    all_pairs = attention.config.all_pairs
    hops = 1 if all_pairs or naming.domain.drawn_whole else hops
    around = _around(base, focus)
    field = AlignedEdges(
        attention, base, np.arange(attention.num_nodes) if naming.domain.drawn_whole else around
    )
    layout = _layout(field, naming, focus, around, hops)
    records = _named(attention, other)
    painter = Painter(field, layout, focus, magnify)
    grid = ViewGrid(painter, records, focus, around, hops)
    influences = [contribution(painter, contributions, focus, around)] if contributions else []
    influences += [flow(painter, focus, around)] if with_flow else []
    for coat, _ in influences:
        grid.add_to_every_view(coat)
    _mark_true_atoms(attention, layout)
    task = attention.config.task
    joined = around[take(field.added, field.find(around, focus)) != 1] if all_pairs else around
    nearest = joined[np.isin(joined, [node["id"] for node in layout.drawing["nodes"]])].tolist()
    all_heads = {each.heads for record in records.values() for each in record.layers}
    has_gcn = any(not record.config.softmax for record in records.values())
    groups = _groups(naming, [*around, *(node["id"] for node in layout.drawing["nodes"])])
    comparisons = {name.lower(): name for name in grid.views[0]["right"]}
    return Scene(
        **layout.drawing,
        model=f"{zlib.crc32(repr(attention.config).encode()):x}",
        title=f"{naming.noun.capitalize()} {naming.name(focus)}",
        noun=naming.noun,
        guide=f"Each {naming.noun} listens to its neighbours, and a drop points at the listener. "
        "Attention learns the weights; GCN's are fixed. Wider and more orange is heard more.",
        focus=focus,
        decimals=2 + sum(len(around) > size for size in (30, 300, 3000)),
        wide=hops == 2 or layout.drawing["extent"][0] > NARROW,
        cut=len(layout.cut) > 0,
        drop=scales.DROP,
        ring_width=scales.RING_WIDTH,
        colours=scales.COLOURS,
        coats=grid.coats,
        views=grid.views,
        start=_start(grid, attention, layer, head),
        beside=look_up(comparisons, beside, "comparison") if beside else None,
        steps=steps,
        legends={
            "ratio": scales.ratio_legend(magnify),
            "difference": scales.difference_legend(magnify),
            **{f"heads{heads}": scales.heads_legend(heads) for heads in all_heads},
            **{coat["legend"]: legend for coat, legend in influences},
        },
        rows=_rows(field, naming, focus, around, groups),
        groups=groups,
        added_noun=_added_noun(field, naming),
        verdicts=prediction_cards(records | ({"GCN": twin} if twin and not has_gcn else {}), focus),
        matrix=_matrix(field, naming) if all_pairs else None,
        notes=_notes(field, naming, focus, around),
        warning=_warning(attention),
        columns=_edge_weights(attention, focus, around),
        changes=offers.offers(list(attention.changes), naming),
        offers=offers.offers(offers.to_the_graph(focus, nearest, task.level.pooled), naming),
        outputs=list(task.outputs) if contributions else [],
        output=contributions.output if contributions else 0,
    )


def _check_options(
    attention: Attention, hops: int, magnify: float, *others: Attention | None
) -> None:
    for record in (attention, *filter(None, others)):
        if not isinstance(record, Attention):
            raise GatvizError(f"Expected the result of gatviz.record, not {type(record).__name__}.")
        if record.graph is None:
            raise GatvizError(_SURVEY)
        if (record.data.name, record.graph, record.num_nodes) != (
            attention.data.name,
            attention.graph,
            attention.num_nodes,
        ):
            raise GatvizError("Models can be compared only on the same graph. Record both on it.")
    other = others[-1]
    if other and other.config.all_pairs and not attention.config.all_pairs:
        raise GatvizError(
            "A Transformer attends over more pairs than this model has edges, so make it the "
            "main model and compare this one with it."
        )
    if hops not in (1, 2):
        raise GatvizError(f"hops must be 1 or 2, not {hops!r}.")
    if not (isinstance(magnify, int | float) and math.isfinite(magnify) and magnify >= 1):
        raise GatvizError(f"magnify must be a number of at least 1, not {magnify!r}.")


def focus_of(attention: Attention, node: int | str | None) -> int:
    if attention.graph is None:
        raise GatvizError(_SURVEY)
    naming = attention.naming
    focus = sharpest_node(attention) if node is None else naming.find(node)
    if focus not in attention.nodes:
        raise GatvizError(
            f"Node {naming.name(focus)} was not recorded. Add it to nodes= in gatviz.record."
        )
    return focus


def _around(attention: Attention, focus: int) -> np.ndarray:
    """The focus and everything that it hears or that hears it, recorded or not."""
    if attention.config.all_pairs:
        return np.arange(attention.num_nodes)
    # A user's own model may have made edges that the data does not have.
    heard = [layer.senders[layer.receivers == focus] for layer in attention.layers]
    return np.unique(np.concatenate([attention.whole_graph.neighbours(focus).numpy(), *heard]))


def _layout(
    field: AlignedEdges, naming: Naming, focus: int, around: np.ndarray, hops: int
) -> Layout:
    if not naming.domain.drawn_whole:
        return ring_layout(field, naming, focus, around, hops)
    from gatviz.scene.layout.molecule import molecule_layout

    return molecule_layout(field, naming, focus)


def _named(attention: Attention, other: Attention | None) -> dict[str, Attention]:
    title = attention.config.title
    if other is None:
        return {title: attention}
    second = "Before" if attention.changes else other.config.title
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
    return (
        [scales.group(naming, nodes[first]) for first in firsts] if classes.max() > NO_CLASS else []
    )


def _rows(
    field: AlignedEdges, naming: Naming, focus: int, around: np.ndarray, groups: list[Group]
) -> list[Row]:
    places = field.find(around, focus)
    added_noun = _added_noun(field, naming) or ""
    gcn, added = numbers(take(field.gcn.weights, places)), take(field.added, places) == 1
    return [
        Row(
            node=node,
            name=naming.name(node),
            group=groups.index(scales.group(naming, node)) if groups else None,
            note="self" if node == focus else added_noun if added[row] else "",
            gcn=gcn[row],
        )
        for row, node in enumerate(around.tolist())
    ]


def _added_noun(field: AlignedEdges, naming: Naming) -> str | None:
    if not field.added.any():
        return None
    if field.attention.config.all_pairs:
        return f"no {naming.domain.edge_noun}"
    return "planted" if field.attention.card else "made by the model"


def _matrix(field: AlignedEdges, naming: Naming) -> Matrix:
    real = ~field.added & (field.senders != field.receivers)
    return Matrix(
        names=[naming.name(node) for node in range(len(naming.span))],
        edges=np.stack([field.receivers[real], field.senders[real]], 1).tolist(),
    )


def _notes(field: AlignedEdges, naming: Naming, focus: int, around: np.ndarray) -> list[str]:
    notes = []
    if words := naming.words(focus, 16):
        notes.append(f"Its rarest words: {', '.join(words)}.")
    if not np.isin(around, field.attention.nodes).all():
        notes.append(
            "Some neighbours were not recorded in the last layer, so what they hear there is left "
            "out. Open one, or add it to nodes=, to see it."
        )
    if not naming.domain.drawn_whole and len(around) - 1 > MAX_NEIGHBOURS:
        notes.append(
            f"The picture has the {MAX_NEIGHBOURS} neighbours that matter most in any head. "
            f"The table has all {len(around) - 1:,}."
        )
    return notes


def _warning(attention: Attention) -> str:
    reason = attention.data.domain.novelty(attention.graph or 0, attention.card)
    return f"Unlike the training set, so do not trust this: {reason}." if reason else ""


def _mark_true_atoms(attention: Attention, layout: Layout) -> None:
    for node in attention.true_nodes(attention.graph or 0):
        layout.drawing["nodes"][node]["marked"] = True


def _edge_weights(attention: Attention, focus: int, around: np.ndarray) -> list[Column]:
    if (weights := attention.data.source.edge_weights) is None:
        return []
    edges = attention.whole_graph.edges
    start, stop = edges.offsets[focus : focus + 2].tolist()
    values = take(
        weights[start:stop].numpy(), find_sorted(edges.senders[start:stop].numpy(), around)
    )
    use = "a feature" if attention.config.uses_edge_features else "not used by this model"
    return [
        Column(
            title="Edge", help=f"The edge's weight in your file: {use}.", values=numbers(values, 12)
        )
    ]

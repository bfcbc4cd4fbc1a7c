"""From a record to a Scene."""

import zlib
from collections.abc import Collection, Sequence

import numpy as np

from gatviz.analysis.statistics.rules import HeadRules
from gatviz.attention.contributions import Contributions
from gatviz.attention.record import Attention
from gatviz.core.interventions import KINDS
from gatviz.data.naming import NodeKey
from gatviz.scene import notes, offers, table
from gatviz.scene.aligned_edges import AlignedEdges, take
from gatviz.scene.all_pairs import AllPairs
from gatviz.scene.focus import focus_of, neighbourhood
from gatviz.scene.head_grid import ViewGrid
from gatviz.scene.head_sentences import add_sentences
from gatviz.scene.key import key
from gatviz.scene.layout.kinds import lay_out
from gatviz.scene.number_formats import NumberFormats
from gatviz.scene.options import check_options, opening_view
from gatviz.scene.pooling import PoolingGrid
from gatviz.scene.prediction_cards import prediction_cards
from gatviz.scene.styles import scales
from gatviz.scene.styles.influence import contribution, flow, on_nodes
from gatviz.scene.styles.marks import MARKS
from gatviz.scene.styles.panel_styles import Styler
from gatviz.scene.types import Offer, Scene, Steps

__all__ = ["build_scene", "focus_of"]

# A drawing up to this wide leaves room for the table beside the two panels.
NARROW = 640


def build_scene(
    attention: Attention,
    node: NodeKey | None = None,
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
    offered: Collection[str] = tuple(KINDS),
    offers_steps: bool = True,
    remarks: Sequence[str] = (),
    rules: HeadRules | None = None,
) -> Scene:
    """Every layer and head at once. `twin` adds GCN's prediction, and `other` a second model.

    After changes, the record from `before` them takes the place of both. `offered` are the kinds
    of change that the model takes, `remarks` join the notes, and `rules` give each head a
    sentence.
    """
    check_options(attention, hops, magnify, twin, other)
    naming, base = attention.naming, attention
    if before:
        base, other, twin = before, before, None
    focus = focus_of(attention, node)
    all_pairs = AllPairs(base)
    around = neighbourhood(all_pairs, focus)
    edges, layout = lay_out(attention, all_pairs, focus, around, hops)
    for true_node in attention.true_nodes(attention.graph or 0):
        layout.drawing["nodes"][true_node]["marked"] = True
    drawn = [node["id"] for node in layout.drawing["nodes"]]

    records, formats = _named(attention, other), NumberFormats(len(around))
    styler = Styler(edges, layout, formats, focus, magnify)
    listing = table.Listing(edges, focus, around)
    grid = ViewGrid(styler, records, listing, all_pairs, offered)
    influences = [contribution(styler, contributions, listing)] if contributions else []
    influences += [flow(styler, listing)] if with_flow else []
    for style, _ in influences:
        grid.add_to_every_view(style)
    views, styles, favours = grid.views, grid.styles, grid.favours
    if rules:
        add_sentences(views, rules, attention.changes, naming.noun)
    grid_rows, overview = grid.grid_rows(), None
    if attention.pooling:
        whole = layout.drawing if naming.domain.drawn_whole else None
        pooling = PoolingGrid(records, base, whole, formats, magnify)
        if contributions and attention.config.task.level.pooled:
            nodes = (pooling.drawn, pooling.listed)
            pooling.add_to_every_view(on_nodes(influences[0][0], contributions, *nodes, formats))
        # Unless it is asked for, pooling opens only where there is no layer.
        favours = favours + [favour - 2 for favour in pooling.favours]
        views, styles = views + pooling.views, styles | pooling.styles
        grid_rows, overview = grid_rows + pooling.grid_rows(), pooling.overview()
        overview["notes"] += remarks
    if all_pairs.too_large and str(beside).lower() == "matrix":
        beside = None
    start, beside = opening_view(views, favours, layer, head, beside)

    groups = table.class_groups(naming, [*around, *drawn])
    rows = listing.rows(groups, formats)
    columns = table.edge_weight_columns(attention, focus, listing.nodes, formats)
    if steps:
        formats["step"].send(_numbers_in(steps))
    all_heads = {each.heads for record in records.values() for each in record.layers}
    has_gcn = any(not record.config.softmax for record in records.values())
    predictors = records | ({"GCN": twin} if twin and not has_gcn else {})
    return Scene(
        **layout.drawing,
        model=f"{zlib.crc32(repr(attention.config).encode()):x}",
        title=notes.title(naming, focus),
        noun=naming.noun,
        guide=notes.guide(naming.noun),
        focus=focus,
        wide=layout.hops == 2 or layout.drawing["extent"][0] > NARROW,
        cut=len(layout.cut) > 0 or any("\n" in style["caption"] for style in styles.values()),
        long_numbers=formats.decimals > 3,
        arrow=scales.ARROW,
        ring_width=scales.RING_WIDTH,
        colours=scales.COLOURS,
        marks=MARKS,
        tips=notes.TIPS,
        styles=styles,
        views=views,
        grid_rows=grid_rows,
        overview=overview,
        start=start,
        beside=beside,
        steps=steps,
        offers_steps=offers_steps,
        offers_undo=bool(offered),
        legends={
            "ratio": scales.ratio_legend(magnify),
            "difference": scales.difference_legend(magnify),
            **{f"heads{heads}": scales.heads_legend(heads) for heads in all_heads},
            **{style["legend"]: legend for style, legend in influences},
        },
        key=key(edges, layout, groups),
        rows=rows,
        groups=groups,
        headings=table.headings(naming, any("relation" in row for row in rows)),
        columns=columns,
        number_texts={name: each.texts() for name, each in formats.items() if each.used},
        prediction_cards=prediction_cards(predictors, focus),
        matrix=all_pairs.matrix(edges),
        notes=[
            *all_pairs.notes(focus),
            *notes.relations(rows),
            *notes.notes(attention, layout, focus, around),
            *attention.notes,
            *remarks,
        ],
        warning=notes.warning(attention),
        changes=offers.offers(attention.changes, naming),
        offers=_graph_offers(edges, focus, around[np.isin(around, drawn)], offered),
        outputs=list(attention.config.task.outputs) if contributions else [],
        output=contributions.output if contributions else 0,
    )


def _named(attention: Attention, other: Attention | None) -> dict[str, Attention]:
    title = attention.config.title
    if other is None:
        return {title: attention}
    second = "Before" if attention.changes else other.config.title
    return {title: attention, f"Other {second}" if second in (title, "GCN") else second: other}


def _graph_offers(
    edges: AlignedEdges, focus: int, shown: np.ndarray, offered: Collection[str]
) -> list[Offer]:
    joined = shown[take(edges.filler, edges.find(shown, focus)) != 1].tolist()
    target = edges.attention.config.task.level.target(focus)
    return offers.offers(
        offers.to_the_graph(focus, joined, target), edges.attention.naming, offered
    )


def _numbers_in(steps: Steps) -> np.ndarray:
    lines = (line for step in steps["steps"] for line in step["own"] + step["gcn"])
    terms = (term for line in lines for term in line["terms"])
    return np.array([value for term in terms for value in term.get("values", [])], dtype=float)

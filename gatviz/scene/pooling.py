"""Attention pooling and virtual nodes: weights that lie on nodes, and not on edges."""

import math

import numpy as np

from gatviz.analysis.statistics.shares import find_sorted
from gatviz.attention.record import Attention, NodeWeights
from gatviz.core.flatness import total_variation
from gatviz.core.wording import counted, share_text
from gatviz.scene import table
from gatviz.scene.aligned_edges import take
from gatviz.scene.head_grid import MEAN, head_text
from gatviz.scene.key import disc_key
from gatviz.scene.layout.whole_graph import whole_graph_drawing
from gatviz.scene.number_formats import NumberFormats, weight_text
from gatviz.scene.styles import scales
from gatviz.scene.styles.captions import flatness_text
from gatviz.scene.styles.discs import disc_style, discs
from gatviz.scene.styles.marks import OVERVIEW_MARKS
from gatviz.scene.types import Drawing, GridRow, Heading, Node, Overview, PanelStyle, Row, View

MAX_DRAWN, MAX_NAMED, MAX_LISTED = 100, 20, 5000
UNIFORM = "Uniform"


class PoolingGrid:
    """A row of the grid for each step, after the layers'. `records` are by name, the main first.

    `drawing` is the layers' own, if that shows the whole graph.
    """

    def __init__(
        self,
        records: dict[str, Attention],
        base: Attention,
        drawing: Drawing | None,
        formats: NumberFormats,
        magnify: float,
    ) -> None:
        self.records, self.formats, self.magnify = records, formats, magnify
        self.title, self.attention = next(iter(records.items()))
        self.nodes = np.unique(np.concatenate([step.nodes for step in base.pooling]))
        peaks = np.fmax.reduce([_on(step, self.nodes).max(1) for step in base.pooling])
        order = np.argsort(-peaks, kind="stable")
        self.listed = np.sort(self.nodes[order[:MAX_LISTED]])
        self.drawing = drawing or whole_graph_drawing(base, np.sort(self.nodes[order[:MAX_DRAWN]]))
        self.drawn = np.array([node["id"] for node in self.drawing["nodes"]])
        self.styles: dict[str, PanelStyle] = {}
        self.views: list[View] = []
        self.favours: list[float] = []
        for index, step in enumerate(self.attention.pooling):
            heads = step.weights.shape[1]
            for head in [*range(heads), *([MEAN] if heads > 1 else [])]:
                self._add(index, head)

    def grid_rows(self) -> list[GridRow]:
        return [
            GridRow(title=_step_title(self.attention, index), name=step.name, overview=True)
            for index, step in enumerate(self.attention.pooling)
        ]

    def overview(self) -> Overview:
        naming, drawing = self.attention.naming, self.drawing
        groups = table.class_groups(naming, self.listed.tolist())
        unnamed = len(self.drawn) > MAX_NAMED
        nodes: list[Node] = [
            {**node, "label_at": None} if unnamed else node for node in drawing["nodes"]
        ]
        return Overview(
            extent=drawing["extent"],
            backdrop=drawing["backdrop"],
            backdrop_size=drawing["backdrop_size"],
            guides=drawing["guides"],
            focus_circled=False,
            nodes=nodes,
            edges=[],
            title=f"The whole {naming.domain.graph_noun}",
            guide=(
                f"Here the model sums up all the {naming.noun}s in one vector, and attention "
                "decides how much each counts. Larger and more orange counts more."
            ),
            marks=OVERVIEW_MARKS,
            key=disc_key(naming.noun, groups),
            rows=[
                Row(
                    node=node,
                    name=naming.name(node),
                    group=table.group_of(naming, node, groups),
                    note="",
                    gcn=None,
                )
                for node in self.listed.tolist()
            ],
            groups=groups,
            headings={
                "node": Heading(title=naming.noun.capitalize(), help="What is weighed."),
                **{name: table.headings(naming)[name] for name in ("group", "ratio")},
            },
            columns=[],
            notes=[*self._notes(), *self.attention.notes],
        )

    def add_to_every_view(self, style: PanelStyle) -> None:
        key = f"{style['title']}/pooling"
        self.styles[key] = style
        for view in self.views:
            view["right"][style["title"]] = key

    def _notes(self) -> list[str]:
        count, noun = len(self.nodes), self.attention.naming.noun
        listed = f"all {count:,}" if count <= MAX_LISTED else f"{MAX_LISTED:,}, and the CSV all"
        note = (
            f"The picture has the {len(self.drawn)} {noun}s that matter most in any head. "
            f"The table has {listed}."
        )
        return [note] if len(self.drawn) < count else []

    def _add(self, index: int, head: int | str) -> None:
        step, layer = self.attention.pooling[index], len(self.attention.layers) + index
        left, *others = (
            (name, self._model_style(name, index, head))
            for name, record in self.records.items()
            if record.pooling
        )
        even = NodeWeights("", step.nodes, np.full((len(step.nodes), 1), 1 / len(step.nodes)))
        caption = f"Every {self.attention.naming.noun} gets 1/{len(step.nodes):,}."
        uniform = self._keep(f"{UNIFORM}/{layer}", even, UNIFORM, "A plain mean", caption)
        one = _of_head(step, head)
        self.favours.append(_moved(one))
        where = _step_title(self.attention, index).lower()
        self.views.append(
            View(
                layer=layer,
                head=head,
                left=left[1],
                right={**dict(others), UNIFORM: uniform},
                heading=Heading(
                    title=f"H{head}" if step.weights.shape[1] > 1 else "Weight",
                    help=f"The weight in {where}, head {head}.",
                ),
                weights=self.formats["weight"].send(_on(one, self.listed)[:, 0]),
                ratios=self.formats["ratio"].send(_shares(one, self.listed) * len(one.nodes)),
                reverse=[],
                offers=[],
            )
        )

    def _model_style(self, name: str, index: int, head: int | str) -> str:
        """Of the same step and head, or the nearest that the model has."""
        record = self.records[name]
        index = min(index, len(record.pooling) - 1)
        step, heads = record.pooling[index], record.pooling[index].weights.shape[1]
        head = 0 if heads == 1 else head if head in range(heads) else MEAN
        one, title = _of_head(step, head), _step_title(record, index)
        total, nodes = float(one.weights.sum()), counted(len(one.nodes), record.naming.noun)
        who = "a virtual node" if step.virtual else "pooling"
        caption = f"The weights that {who} gives the {nodes}."
        if abs(total - 1) > 1e-3:
            caption = f"{who.capitalize()} gives the {nodes} {total:.2f}; colours show shares."
        subtitle = f"{title}{f' ({step.name})' * bool(step.name)}, {head_text(head)}"
        caption += f"\n{flatness_text(_moved(one), record.naming.noun)}"
        return self._keep(f"{name}/{title}/{head}", one, name, subtitle, caption)

    def _keep(self, key: str, one: NodeWeights, title: str, subtitle: str, caption: str) -> str:
        nodes = self.drawn[np.isin(self.drawn, one.nodes)]
        shares, weights = _shares(one, nodes), _on(one, nodes)[:, 0]
        if hidden := len(one.nodes) - len(nodes):
            caption += f" Hidden: {hidden:,} with {share_text(max(1 - shares.sum(), 0))}."
        ratios, decimals = (
            shares * len(one.nodes),
            max(2, math.ceil(math.log10(len(one.nodes) * 10))),
        )
        spots = discs(
            nodes,
            scales.ratio_colours(ratios, self.magnify),
            np.minimum(ratios / 2**scales.OCTAVES, 1),
            [weight_text(weight, decimals) for weight in weights.tolist()],
        )
        self.styles[key] = disc_style(title, subtitle, caption, "ratio", spots, "Weight")
        return key


def _step_title(attention: Attention, index: int) -> str:
    return f"{'Virtual node' if attention.pooling[index].virtual else 'Pooling'} {index}"


def _of_head(step: NodeWeights, head: int | str) -> NodeWeights:
    weights = step.weights[:, head] if isinstance(head, int) else step.weights.mean(1)
    return NodeWeights(step.name, step.nodes, weights[:, None].astype(float))


def _on(step: NodeWeights, nodes: np.ndarray) -> np.ndarray:
    order = np.argsort(step.nodes)
    return take(step.weights[order], find_sorted(step.nodes[order], nodes))


def _shares(one: NodeWeights, nodes: np.ndarray) -> np.ndarray:
    return _on(one, nodes)[:, 0] / max(float(one.weights.sum()), 1e-30)


def _moved(one: NodeWeights) -> float:
    even = np.full(len(one.nodes), 1 / len(one.nodes))
    return float(total_variation(_shares(one, one.nodes), even, np.sum))

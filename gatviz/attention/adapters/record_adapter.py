"""A record standing in for its model, which is not there."""

from dataclasses import replace

import numpy as np

from gatviz.attention.adapters.adapter import Ability, Adapter
from gatviz.attention.record import Attention, LayerAttention, ModelSummary
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Changes


class RecordAdapter(Adapter):
    """Its runs are plain records, with whatever changes they were recorded under."""

    abilities = frozenset[Ability]()

    def __init__(self, attention: Attention) -> None:
        self.attention, self.data = attention.without_model(), attention.data
        self.graphs, self.first_graph = attention.graphs, int(attention.graphs[0])
        self._last = self.attention

    @property
    def config(self) -> ModelSummary:
        return self.attention.config

    def run(  # type: ignore[override]
        self, graph: int = 0, nodes: np.ndarray | None = None, changes: Changes = ()
    ) -> Attention:
        """All that it has of one graph, whichever `nodes` are asked for."""
        if changes and changes != self.attention.changes:
            raise _needs_model("A what-if")
        self.data.node_range(graph)
        if graph not in self.graphs:
            raise _not_covered(self.data.domain.graph_noun, graph, self.graphs)
        if self._last.graph != graph:
            self._last = _one_graph(self.attention, graph)
        return self._last

    def run_around(  # type: ignore[override]
        self, node: int, graph: int = 0, changes: Changes = ()
    ) -> Attention:
        record = self.run(graph, None, changes)
        if record.naming.find(node) not in record.nodes:
            raise _not_covered(self.data.domain.node_noun, node, record.nodes)
        return record

    def lacks(self, ability: Ability) -> GatvizError:
        return _needs_model(ability.value)


def _needs_model(what: str) -> GatvizError:
    return GatvizError(
        f"{what} needs to run the model, and this record has only its numbers. Use gatviz.record "
        "on the model, or serve it with gatviz app script.py:function."
    )


def _not_covered(noun: str, wanted: int, covered: np.ndarray) -> GatvizError:
    nearest = covered[np.abs(covered - wanted).argmin()]
    return GatvizError(
        f"{noun.capitalize()} {wanted} is not in this record, which covers {len(covered):,} "
        f"{noun}(s). The nearest number is {nearest}."
    )


def _one_graph(survey: Attention, graph: int) -> Attention:
    span = survey.data.node_range(graph)

    def within(nodes: np.ndarray) -> slice:
        return slice(*np.searchsorted(nodes, [span.start, span.stop]))

    def cut(layer: LayerAttention) -> LayerAttention:
        if len(span) == survey.num_nodes:
            return layer
        layer = layer.only((layer.receivers >= span.start) & (layer.receivers < span.stop))
        rows = within(layer.nodes)
        return replace(
            layer,
            senders=layer.senders - span.start,
            receivers=layer.receivers - span.start,
            nodes=layer.nodes[rows] - span.start,
            values=layer.values[rows],
        )

    rows = within(survey.nodes)
    return replace(
        survey,
        graph=graph,
        layers=tuple(map(cut, survey.layers)),
        nodes=survey.nodes[rows] - span.start,
        node_outputs=survey.node_outputs[rows],
        outputs=survey.outputs[np.isin(survey.examples, survey.examples_of(survey.nodes[rows]))],
        skip=None if survey.skip is None else survey.skip[rows],
        pooling=tuple(
            replace(each, nodes=each.nodes[part] - span.start, weights=each.weights[part])
            for each in survey.pooling
            for part in [within(each.nodes)]
        ),
    )

"""Explaining a user's model by gradients, since its insides are not known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.attention.adapters.own.outputs import Meaning
from gatviz.attention.adapters.own.runs import Reweigh, is_features
from gatviz.attention.adapters.own.setting import Setting
from gatviz.attention.capture.layers import CapturedLayer
from gatviz.attention.capture.placement import Placed
from gatviz.attention.record import Attention
from gatviz.core.errors import GatvizError
from gatviz.core.graph import Graph
from gatviz.core.interventions import Changes
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset

# Gauss–Legendre points on the way from no messages to all of them. One is exact for a linear head.
PATH_POINTS = 4
# Past this, any node is taken to reach any other.
MAX_HOPS = 20


@dataclass(frozen=True)
class Differentiable:
    """The model's outputs as a function of masks, after any what-if."""

    setting: Setting
    meaning: Meaning
    before: list[tuple[Placed, Reweigh]]

    def with_edges(
        self, layers: Sequence[CapturedLayer], senders: Tensor, receivers: Tensor, masks: Tensor
    ) -> Tensor:
        """`masks` scale these pairs' weights in these layers. The pairs are sorted by receiver."""
        size = int(self.setting.graph.ids.max()) + 1

        def key(ids: Tensor, part: Placed) -> Tensor:
            return ids[part.receivers] * size + ids[part.senders]

        return self._outputs(self._scalings(layers, key, receivers * size + senders, masks))

    def with_nodes(self, nodes: Tensor, masks: Tensor) -> Tensor:
        """`masks` scale these nodes' features; or, where those are no floats, what they send."""
        setting = self.setting
        data = setting.inputs.data
        if any(is_features(store.get("x", masks[:0]), "x") for store in data.node_stores):
            return self._outputs((), _spread(setting.graph.ids, nodes, masks))
        return self._outputs(
            self._scalings(
                setting.capture.layers, lambda ids, part: ids[part.senders], nodes, masks
            )
        )

    def _scalings(
        self,
        layers: Sequence[CapturedLayer],
        key: Callable[[Tensor, Placed], Tensor],
        masked: Tensor,
        masks: Tensor,
    ) -> Iterator[tuple[Placed, Reweigh]]:
        for part in (part for layer in layers for part in layer.parts):
            scales = _spread(key(self.setting.graph.ids, part), masked, masks)
            yield part, partial(_scaled, scales)

    def _outputs(
        self,
        scalings: Iterator[tuple[Placed, Reweigh]] | tuple[()],
        node_scales: Tensor | None = None,
    ) -> Tensor:
        found = self.setting.again([*self.before, *scalings], node_scales)
        outputs = self.meaning.outputs(found, self.setting.graph).cpu()
        if torch.is_grad_enabled() and not outputs.requires_grad:
            raise GatvizError("No gradient reaches the model's output, as under torch.no_grad.")
        return (
            outputs if self.meaning.task.level.pooled else outputs[self.setting.graph.ids.argsort()]
        )


Source = Callable[[int, Changes], Differentiable]


@torch.enable_grad()
def contributions(
    source: Source, attention: Attention, row: int, direction: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Integrated gradients: on a graph's nodes, or on what a node gets in the last layer."""
    node, graph = int(attention.nodes[row]), attention.graph
    if graph is None:
        graph, node = (int(each[0]) for each in attention.naming.locate(np.array([node])))
    model, shift = source(graph, attention.changes), int(attention.nodes[row]) - node
    setting, ids = model.setting, model.setting.graph.ids
    if attention.config.task.level.pooled:
        nodes, place = ids.sort().values, 0
        outputs = partial(model.with_nodes, nodes)
    else:
        deepest = max((layer.depth for layer in setting.capture.layers), default=0)
        last = [each for each in setting.capture.layers if each.depth == deepest]
        last = last[-1:] if setting.capture.fixed else last
        parts = [part for layer in last for part in layer.parts]
        nodes = torch.cat(
            [ids[:0], *(ids[p.senders[ids[p.receivers] == node]] for p in parts)]
        ).unique()
        place, outputs = (
            int((ids < node).sum()),
            partial(model.with_edges, last, nodes, torch.full_like(nodes, node)),
        )
    total = torch.zeros(len(nodes))
    points, weights = np.polynomial.legendre.leggauss(PATH_POINTS) if len(nodes) else ((), ())
    for point, weight in zip(points, weights, strict=True):
        masks = torch.full((len(nodes),), (point + 1) / 2, requires_grad=True)
        explained = outputs(masks)[place].double() @ torch.from_numpy(direction)
        total += torch.autograd.grad(explained, masks, materialize_grads=True)[0] * weight / 2
    return nodes.numpy() + shift, total.double().numpy()


class _Masked(MaskedModel):
    """Cases of one graph."""

    def __init__(
        self, model: Differentiable, task: Task, cases: Sequence[Case], start: int
    ) -> None:
        super().__init__(cases, task.objective, torch.device("cpu"))
        self.model, self.pooled = model, task.level.pooled
        self.candidates = self.tensor(np.concatenate([case.candidates for case in cases])) - start
        self.targets = self.tensor([case.example for case in cases]) - start

    def forward(self, masks: Tensor, _: object = None) -> Tensor:
        if self.pooled:
            return self.model.with_nodes(self.candidates, masks[:, 0]).float()
        setting = self.model.setting
        receivers = self.targets.repeat_interleave(torch.tensor(self.sizes))
        outputs = self.model.with_edges(
            setting.capture.layers, self.candidates, receivers, masks[:, 0]
        )
        return outputs[torch.searchsorted(setting.graph.ids.sort().values, self.targets)].float()


def masked_models(
    source: Source, data: Dataset, task: Task, cases: Sequence[Case]
) -> list[MaskedModel]:
    ordered = sorted(cases, key=lambda case: case.example)
    examples = torch.tensor([case.example for case in ordered])
    graphs, models = task.level.graphs_of(data.graph, examples).tolist(), list[MaskedModel]()
    for graph in dict.fromkeys(graphs):
        model, own = (
            source(graph, ()),
            [c for c, g in zip(ordered, graphs, strict=True) if g == graph],
        )
        hops = model.setting.outputs[model.meaning.place].tag.hops
        groups = [own] if task.level.pooled else _apart(data.graph, own, hops - 1)
        models += [_Masked(model, task, each, data.node_range(graph).start) for each in groups]
    return models


def _apart(graph: Graph, cases: list[Case], hops: int) -> list[list[Case]]:
    """Cases run together if they are too far apart for a mask of one to reach another."""
    groups: list[tuple[list[Case], Tensor]] = []
    senders, receivers = graph.edge_index
    for case in cases:
        near = torch.zeros(graph.num_nodes, dtype=torch.bool).index_fill_(
            0, torch.tensor(case.example), True
        )
        for _ in range(min(hops, MAX_HOPS)):
            near[torch.cat([senders[near[receivers]], receivers[near[senders]]])] = True
        near |= hops > MAX_HOPS
        if (found := next((g for g in groups if not g[1][case.example]), None)) is None:
            groups.append(([case], near))
        else:
            found[0].append(case)
            found[1].logical_or_(near)
    return [members for members, _ in groups]


def _spread(keys: Tensor, masked: Tensor, masks: Tensor) -> Tensor:
    """For each key its mask, or 1 if it has none. `masked` rises."""
    places = torch.searchsorted(masked, keys).clamp(max=max(len(masked) - 1, 0))
    return masks[places].where(masked[places] == keys, 1.0)


def _scaled(scales: Tensor, weights: Tensor) -> Tensor:
    return weights * scales[:, None].to(weights)

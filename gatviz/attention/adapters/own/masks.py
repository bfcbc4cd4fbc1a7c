"""Masks on a user's model, and removals to test them by. Cases are those of one graph."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from gatviz.attention.adapters.masked import Case, MaskedModel
from gatviz.attention.adapters.own.changed import Changed
from gatviz.attention.adapters.own.scaling import with_edges, with_nodes
from gatviz.attention.adapters.own.sharing_runs import independent_groups
from gatviz.core.interventions import Change, Changes

ChangedBy = Callable[[Changes], Changed]


class _Masked(MaskedModel):
    """`start` is the graph's first node among those of the data set."""

    def __init__(self, model: Changed, cases: Sequence[Case], start: int) -> None:
        super().__init__(cases, model.meaning.task.objective, torch.device("cpu"))
        self.model = model
        self.candidates = self.tensor(np.concatenate([case.candidates for case in cases])) - start
        self.targets = self.tensor([case.example for case in cases]) - start


class MaskedNodes(_Masked):
    def forward(self, masks: Tensor, _: object = None) -> Tensor:
        return with_nodes(self.model, self.candidates, masks[:, 0]).float()


class MaskedEdges(_Masked):
    def forward(self, masks: Tensor, _: object = None) -> Tensor:
        model, receivers = self.model, self.targets.repeat_interleave(torch.tensor(self.sizes))
        outputs = with_edges(model, model.setting.parts, self.candidates, receivers, masks[:, 0])
        return outputs[torch.searchsorted(model.nodes, self.targets)].float()


@torch.no_grad()
def masked_edges(model: Changed, cases: Sequence[Case], start: int) -> list[MaskedModel]:
    every = MaskedEdges(model, cases, start)

    def disturbed(places: list[int]) -> Tensor:
        kept = torch.tensor([float(place not in places) for place in range(len(cases))])
        return every.forward(kept.repeat_interleave(torch.tensor(every.sizes))[:, None])

    groups = independent_groups(model.graph, every.targets.tolist(), _hops(model) - 1, disturbed)
    return [MaskedEdges(model, [cases[place] for place in group], start) for group in groups]


def edge_effects(
    changed: ChangedBy, cases: Sequence[Case], start: int
) -> Iterator[tuple[Case, np.ndarray]]:
    """Each run removes one edge of every case that is independent of the others."""
    model, targets = changed(()), [case.example - start for case in cases]
    rows = torch.searchsorted(model.nodes, torch.tensor(targets))
    removals = [
        [Change.remove_edge(each - start, target) for each in case.candidates.tolist()]
        for case, target in zip(cases, targets, strict=True)
    ]

    def without(places: list[int], which: slice = slice(None)) -> Tensor:
        return changed(tuple(c for place in places for c in removals[place][which])).run()[0][rows]

    usual = without([])
    for group in independent_groups(model.graph, targets, _hops(model), without):
        turns = range(max(len(removals[place]) for place in group))
        falls = np.array([(usual - without(group, slice(k, k + 1))).numpy() for k in turns])
        for place in group:
            yield cases[place], falls[: len(removals[place]), place] @ cases[place].direction


@torch.no_grad()
def node_effects(changed: ChangedBy, case: Case, start: int) -> np.ndarray:
    """The first removal is watched, which shows that the others need not be, if nothing else is
    changed.
    """
    model, nodes = changed(()), (case.candidates - start).tolist()
    watched, others = (nodes, []) if model.changes else (nodes[:1], nodes[1:])
    after = [changed((Change.remove_node(k),)).run()[0] for k in watched]
    after += [model.outputs(running=model.setting.running.without_nodes([k])) for k in others]
    return np.asarray((model.run()[0] - torch.cat(after)).numpy() @ case.direction)


def _hops(model: Changed) -> int:
    return model.setting.outputs[model.meaning.place].tag.hops

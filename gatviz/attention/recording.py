"""Recording a model."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.attention.foreign import Foreign, unavailable
from gatviz.attention.foreign_record import record_foreign
from gatviz.attention.record import Attention, LayerAttention, frozen
from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError, check_index
from gatviz.core.graph import Graph
from gatviz.core.interventions import Change, Changes, as_changes, numbers_of
from gatviz.data.dataset import Dataset
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.data.pyg.convert import as_dataset, one_pyg_graph
from gatviz.data.pyg.masks import chosen_nodes
from gatviz.data.splits import get_split, split_names
from gatviz.nn.blocks import Block
from gatviz.nn.budget import affordable, within_reach
from gatviz.nn.interventions import check_changes, intervention_for
from gatviz.nn.layer import LayerCache
from gatviz.nn.model import Model

# The most edges, in a layer, that a picture and a survey add to their first node's field.
PICTURE_EDGES, SURVEY_EDGES = 250_000, 1_500_000


@torch.no_grad()
def record(
    model: Any,
    data: Any,
    *,
    graph: int = 0,
    nodes: Tensor | np.ndarray | Iterable[int | bool] | None = None,
    changes: Iterable[Change | str] = (),
    args: Sequence[Any] | None = None,
    **kwargs: Any,
) -> Attention:
    """Run `model` on one graph of `data`, without dropout, on the model's device.

    `nodes`, as indices or a mask, limits the work to their receptive field, and changes none of
    their numbers. A graph task always needs its whole graph. `changes` ask what if.

    Your own PyG model runs on the whole graph. What its `forward` takes is looked up in `data`
    by name; other keywords go to it too, and `args` replaces the lookup.
    """
    if not isinstance(model, nn.Module | Foreign):
        raise GatvizError(
            f"model must be a gatviz model or a PyG model, not {described(model)}. "
            "Get one from gatviz.load_model or gatviz.train."
        )
    dataset, what_if = as_dataset(data), as_changes(changes)
    chosen = _chosen_nodes(nodes, len(dataset.node_range(graph)))
    if isinstance(model, Model):
        if kwargs or args:
            raise GatvizError(f"A gatviz model takes no argument {next(iter(kwargs), 'args')!r}.")
        on_nodes = model.config.task.level == "node"
        return _record_own(
            model, dataset, int(graph), chosen if on_nodes else np.array([0]), what_if
        )
    if not isinstance(model, Foreign):
        model = Foreign(model, one_pyg_graph(data, graph), args, kwargs)
    return record_foreign(model, dataset, int(graph), what_if)


def survey(model: nn.Module, data: Any, examples: int | None = None) -> Attention:
    """Record a sample of the model's test set, to study the model as a whole.

    Unless `examples` says otherwise, it has 1,000 nodes or 300 graphs, or as many as a large graph
    allows. Other labelled nodes fill up a small test set, and are never scored.
    """
    if not isinstance(model, Model):
        raise GatvizError("survey takes a gatviz model. For your own PyG model, use record.")
    dataset, on_nodes = as_dataset(data), model.config.task.level == "node"
    most = (1000 if on_nodes else 300) if examples is None else examples
    shuffled = np.random.default_rng(0).permutation
    pool = shuffled(dataset.graph.num_nodes if on_nodes else len(dataset))
    if dataset.task and dataset.task.level == model.config.task.level:
        names, split = split_names(dataset), model.provenance.split
        test = get_split(dataset, split if split in names else names[0]).test.numpy()
        others = np.setdiff1d(dataset.labelled().numpy(), test) if on_nodes else test[:0]
        pool = np.concatenate([shuffled(test), shuffled(others)])
    chosen = pool[:most]
    if on_nodes and examples is None:
        chosen = affordable(
            dataset.graph, torch.from_numpy(chosen), len(model.heads), SURVEY_EDGES
        ).numpy()
    return _record_own(model, dataset, None, np.sort(chosen), ())


def record_around(
    model: Model, data: Dataset, node: int, graph: int = 0, changes: Changes = ()
) -> Attention:
    """Record all that a picture of `node` shows: what it hears, and what its neighbours hear."""
    index = check_index(node, len(data.node_range(graph)), "node")
    whole = model.config.architecture.all_pairs or data.molecules
    nodes = None if whole else _with_neighbours(model, data.graph.select(graph), index)
    return record(model, data, graph=graph, nodes=nodes, changes=changes)


def _with_neighbours(model: Model, graph: Graph, node: int) -> list[int]:
    """On a large graph, only the neighbours whose own fields are small."""
    others, layers = graph.neighbours(node), len(model.heads)
    if len(graph.edges) > PICTURE_EDGES:
        others = others[graph.edges.walks(layers)[others].argsort(stable=True)]
    return affordable(
        graph, torch.cat([others.new_tensor([node]), others]), layers, PICTURE_EDGES
    ).tolist()


def rerun(attention: Attention, *changes: Change, nodes: Iterable[int] | None = None) -> Attention:
    """The same run with further changes, for the same nodes or for others."""
    stacked = (*attention.changes, *changes)
    if attention.graph is None:
        examples = attention.examples if nodes is None else np.unique(list(nodes))
        return _record_own(
            own_model(attention, "A survey"), attention.data, None, examples, stacked
        )
    nodes = attention.nodes if nodes is None else nodes
    return record(
        attention.model, attention.data, graph=attention.graph, nodes=nodes, changes=stacked
    )


def own_model(attention: Attention, what: str) -> Model:
    """The gatviz model behind a record, for an analysis called `what`."""
    if isinstance(attention.model, Foreign):
        raise unavailable(what)
    return attention.model


@torch.no_grad()
def _record_own(
    model: Model, data: Dataset, graph: int | None, examples: np.ndarray, changes: Changes
) -> Attention:
    data = as_model_sees(data, model.config.schema)
    part = data.graph if graph is None else data.graph.select(graph)
    check_changes(changes, part.num_nodes, model.heads)
    wanted = torch.tensor(examples, device=model.device)
    seen = model.adapt(within_reach(model, part.to(model.device), wanted, changes), changes)
    batch = model.batch(seen, wanted)
    nodes = frozen(batch.blocks[-1].keep_receivers(batch.blocks[-1].nodes))
    result = model(batch, intervene=intervention_for(changes))
    node_outputs, outputs, skip = result.node_outputs, result.outputs, result.layers[-1].skip
    if batch.pooling is not None:
        for place in np.flatnonzero(np.isin(nodes, numbers_of(changes, "node"))).tolist():
            outputs[batch.pooling.receivers[place]] -= node_outputs[place]
            node_outputs[place] = 0
    return Attention(
        data,
        graph,
        model.config,
        model.card,
        tuple(_layer(seen, *pair) for pair in zip(batch.blocks, result.layers, strict=True)),
        nodes,
        frozen(node_outputs),
        frozen(outputs),
        model,
        changes,
        None if skip is None else frozen(skip),
    )


def _chosen_nodes(nodes: Iterable[Any] | None, size: int) -> np.ndarray:
    if nodes is None:
        return np.arange(size)
    chosen = chosen_nodes(nodes, size, "nodes")
    if not len(chosen):
        raise GatvizError("nodes is empty. Name at least one node, or leave it out for all.")
    return chosen


def _layer(graph: Graph, block: Block, cache: LayerCache) -> LayerAttention:
    ids = block.edge_ids
    return LayerAttention(
        senders=frozen(block.nodes[block.edges.senders]),
        receivers=frozen(block.keep_receivers(block.nodes)[block.edges.receivers]),
        scores=frozen(cache.scores),
        weights=frozen(cache.weights),
        gcn=frozen(block.gcn),
        added=np.zeros(len(ids), bool) if graph.added is None else frozen(graph.added[ids]),
        nodes=frozen(block.nodes),
        values=frozen(cache.values),
    )

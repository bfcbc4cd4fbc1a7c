"""The public `record` and `survey`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from torch import Tensor, nn

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.adapters.torch_adapter import TorchAdapter
from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change, as_changes
from gatviz.data.pyg.convert import as_dataset
from gatviz.data.pyg.masks import chosen_nodes
from gatviz.data.splits import split_for
from gatviz.nn.model import Model


def record(
    model: Any,
    data: Any,
    *,
    graph: int = 0,
    nodes: Tensor | np.ndarray | Iterable[int | bool] | None = None,
    changes: Iterable[Change | str] = (),
    args: Sequence[Any] | None = None,
    **kwargs: Any,
) -> LiveAttention:
    """Run `model` on one graph of `data`, without dropout, on the model's device.

    `nodes`, as indices or a mask, limits the work to their receptive field, and changes none of
    their numbers. A graph task always needs its whole graph. `changes` ask what if.

    Your own PyG model runs on the whole graph. What its `forward` takes is looked up in `data`
    by name; other keywords go to it too, and `args` replaces the lookup.
    """
    adapter = adapter_for(model, data, args, kwargs)
    size = len(adapter.data.node_range(graph))
    chosen = None if nodes is None else chosen_nodes(nodes, size, "nodes")
    if chosen is not None and not len(chosen):
        raise GatvizError("nodes is empty. Name at least one node, or leave it out for all.")
    return adapter.run(int(graph), chosen, as_changes(changes))


def survey(model: nn.Module, data: Any, examples: int | None = None) -> LiveAttention:
    """Record a sample of the model's test set, to study the model as a whole.

    Unless `examples` says otherwise, it has 1,000 nodes or 300 graphs, or as many as a large graph
    allows. Other labelled nodes fill up a small test set, and are never scored.
    """
    return survey_with(adapter_for(model, data), examples)


def survey_with(adapter: Adapter, examples: int | None = None) -> LiveAttention:
    adapter.require(Ability.SURVEY)
    data, level = adapter.data, adapter.config.task.level
    shuffled = np.random.default_rng(0).permutation
    pool = shuffled(level.num_examples(data.graph))
    if data.task and data.task.level == level and (split := split_for(data, adapter.config.card)):
        test = split.test.numpy()
        others = test[:0] if level.pooled else np.setdiff1d(data.labelled().numpy(), test)
        pool = np.concatenate([shuffled(test), shuffled(others)])
    chosen = pool[:examples] if examples else adapter.affordable(pool[: level.survey_size])
    return adapter.run_on(np.sort(chosen))


def adapter_for(
    model: Any, data: Any, args: Sequence[Any] | None = None, kwargs: dict[str, Any] | None = None
) -> Adapter:
    if not isinstance(model, nn.Module):
        raise GatvizError(
            f"model must be a gatviz model or a PyG model, not {described(model)}. "
            "Get one from gatviz.load_model or gatviz.train."
        )
    if not isinstance(model, Model):
        return TorchAdapter(model, data, args, kwargs or {})
    dataset = as_dataset(data)
    if kwargs or args:
        raise GatvizError(f"A gatviz model takes no argument {next(iter(kwargs or ['args']))!r}.")
    return GatvizAdapter(model, dataset)

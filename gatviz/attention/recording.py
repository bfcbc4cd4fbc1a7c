"""The public `record` and `survey`."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from numbers import Number
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gatviz.attention.adapters.adapter import Ability, Adapter, LiveAttention
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.adapters.own.calling import Calling
from gatviz.attention.adapters.own.outputs import Returns
from gatviz.attention.adapters.torch_adapter import TorchAdapter
from gatviz.core.arguments import described
from gatviz.core.errors import GatvizError
from gatviz.core.interventions import Change, as_changes
from gatviz.data.held_out import known_split, not_trained_on
from gatviz.data.naming import Naming
from gatviz.data.pyg.convert import as_dataset
from gatviz.data.pyg.masks import chosen_nodes
from gatviz.data.pyg.renaming import NodeNames, with_node_names
from gatviz.nn.model import Model


def record(
    model: Any,
    data: Any,
    *,
    graph: int = 0,
    nodes: Tensor | np.ndarray | Iterable[int | bool | tuple[str, int]] | None = None,
    changes: Iterable[Change | str] = (),
    call: Callable[[Any, Any], Any] | None = None,
    returns: Returns | None = None,
    node_names: Any = None,
    class_names: Sequence[str] | None = None,
    args: Sequence[Any] | None = None,
    **kwargs: Any,
) -> LiveAttention:
    """Run `model` on one graph of `data`, without dropout, on the model's device.

    `nodes`, as indices or a mask, limits the work to their receptive field, and changes none of
    their numbers. A graph task always needs its whole graph. `changes` ask what if.

    Your own model runs on the whole graph. `call(model, data)` says how. Without it, what `forward`
    takes is looked up in `data` by name; other keywords go to it too, and `args` replaces the
    lookup. `returns` says what it gives, and `node_names` and `class_names` name things.
    """
    adapter = adapter_for(
        model, data, Calling(call, args, kwargs), returns, node_names, class_names
    )
    naming = Naming(adapter.data, graph)
    if isinstance(nodes, list | tuple):
        nodes = [naming.find(each) if isinstance(each, tuple) else each for each in nodes]
    chosen = None if nodes is None else chosen_nodes(nodes, len(naming.span), "nodes")
    if chosen is not None and not len(chosen):
        raise GatvizError("nodes is empty. Name at least one node, or leave it out for all.")
    return adapter.run(int(graph), chosen, as_changes(changes, naming.find))


def survey(
    model: nn.Module,
    data: Any,
    examples: int | None = None,
    *,
    call: Callable[[Any, Any], Any] | None = None,
    returns: Returns | None = None,
    node_names: Any = None,
    class_names: Sequence[str] | None = None,
    args: Sequence[Any] | None = None,
    **kwargs: Any,
) -> LiveAttention:
    """Record a sample of the model's test set, to study the model as a whole.

    Unless `examples` says otherwise, it has 1,000 nodes or 300 graphs, or as many as a large graph
    allows. If no example is known to be held out, it samples the others, and none is scored.
    The keywords are those of `record`.
    """
    calling = Calling(call, args, kwargs)
    adapter = adapter_for(model, data, calling, returns, node_names, class_names)
    return survey_with(adapter, examples)


def survey_with(adapter: Adapter, examples: int | None = None) -> LiveAttention:
    adapter.require(Ability.SURVEY)
    data, level, card = adapter.data, adapter.config.task.level, adapter.config.card
    pool = adapter.examples()
    if data.task and data.task.level == level:
        pool = not_trained_on(torch.tensor(pool, device="cpu"), known_split(data, card)).numpy()
    pool = np.random.default_rng(0).permutation(pool)
    chosen = pool[:examples] if examples else adapter.affordable(pool[: level.survey_size])
    return adapter.run_on(np.sort(chosen))


def adapter_for(
    model: Any,
    data: Any,
    calling: Calling | None = None,
    returns: Returns | None = None,
    node_names: NodeNames | None = None,
    class_names: Sequence[str] | None = None,
) -> Adapter:
    if not isinstance(model, nn.Module):
        raise GatvizError(
            f"model must be a gatviz model or a torch module, not {described(model)}. "
            "Get one from gatviz.load_model or gatviz.train."
        )
    _check_names(node_names)
    if not isinstance(model, Model):
        return TorchAdapter(model, data, calling, returns, node_names, class_names)
    dataset = as_dataset(data)
    given: dict[str, Any] = {"returns": returns, "class_names": class_names}
    given |= {"call": calling.call, "args": calling.args, **calling.kwargs} if calling else {}
    if unused := [name for name, value in given.items() if value is not None]:
        raise GatvizError(f"A gatviz model takes no argument {unused[0]!r}.")
    return GatvizAdapter(model, with_node_names(dataset, node_names))


def _check_names(names: Any) -> None:
    given = names.values() if isinstance(names, Mapping) else ()
    if getattr(names, "ndim", 1) == 0 or not all(isinstance(n, Sized | Number) for n in given):
        raise GatvizError(f"node_names must be a list or a dict of names, not {described(names)}.")

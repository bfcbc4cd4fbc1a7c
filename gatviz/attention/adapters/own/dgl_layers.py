"""DGL's attention layers. They run in DGL's own kernels, but pass their weights to `attn_drop`."""

import sys
from dataclasses import replace
from typing import Any

from torch import Tensor, nn

from gatviz.attention.capture.provenance import Tag, merged, tensors_in
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, depth_of


def watch_dgl(model: nn.Module, trace: Trace) -> None:
    if "dgl" not in sys.modules:
        return
    for layer in model.modules():
        if type(layer).__module__.startswith("dgl.") and not isinstance(layer, nn.Sequential):
            _watch(layer, trace)


def _watch(layer: nn.Module, trace: Trace) -> None:
    """Any other layer of DGL's passes messages too, so it counts as a hop."""
    inputs: list[Any] = []
    found: list[WeightedSum] = []

    def features() -> list[Tag]:
        return [trace.tags[each] for each in tensors_in(inputs[1:2])] or [Tag()]

    def enter(_: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        inputs[:], found[:] = [*args, *kwargs.values()], []

    def weigh(_: nn.Module, args: Any, weights: Tensor) -> Tensor:
        graph, tags = inputs[0], features()
        senders, receivers = (each.long() for each in graph.edges(order="eid"))
        sizes = graph.num_src_nodes(), graph.num_dst_nodes()
        step, used = trace.next_step(weights)
        found.append(
            WeightedSum(
                trace.modules[-1],
                step,
                End(receivers, sizes[1], tags[-1].axis(sizes[1])),
                [End(senders, sizes[0], tags[0].axis(sizes[0]))],
                read=lambda tensor: tensor.flatten(1),
                write=lambda old, new: new.reshape(old.shape),
                weights=used.flatten(1),
                values=None,
                softmaxes=(trace.new_softmax(receivers, weighed=True),),
                depth=depth_of(tags[0]),
                groups=receivers,
            )
        )
        return used

    def leave(_: nn.Module, args: Any, result: Any) -> None:
        out = next(iter(tensors_in(result)), None)
        if out is None or not hasattr(inputs[0], "num_src_nodes"):
            return
        trace.sums += found
        tag = after_sum(merged(features()), features()[-1].axis(len(out)), bool(found))
        skips = getattr(layer, "res_fc", None) is not None
        trace.tags[out] = replace(tag, all_paths=max(features()[0].all_paths, 0)) if skips else tag

    layer.register_forward_pre_hook(enter, with_kwargs=True)
    layer.register_forward_hook(leave)
    if isinstance(dropout := getattr(layer, "attn_drop", None), nn.Module):
        dropout.register_forward_hook(weigh)

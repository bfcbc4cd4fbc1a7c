"""DGL's GAT layers pass their weights to `attn_drop`, so they can keep their fast kernels."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from torch import Tensor, nn

from gatviz.attention.capture.dgl_kernels import opened_kernels
from gatviz.attention.capture.provenance import Tag, merged, tensors_in
from gatviz.attention.capture.trace import Trace
from gatviz.attention.capture.weighted_sums import End, WeightedSum, after_sum, depth_of


@contextmanager
def watching_dgl(model: nn.Module, trace: Trace) -> Iterator[None]:
    inputs: list[Any] = []
    if layers := sys.modules.get("dgl.nn.pytorch"):
        for layer in model.modules():
            if type(layer) in (layers.GATConv, layers.GATv2Conv):
                _watch(layer, trace, inputs)
    with opened_kernels(trace, lambda: bool(inputs)):
        yield


def _watch(layer: nn.Module, trace: Trace, inputs: list[Any]) -> None:
    """`inputs` holds the graph and the features, while a layer is being recorded here."""
    found: list[WeightedSum] = []

    def features() -> list[Tag]:
        return [trace.tags[each] for each in tensors_in(inputs[1])]

    def enter(_: nn.Module, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        given = dict(zip(("graph", "feat", "edge_weight"), args, strict=False)) | kwargs
        # Edge weights are multiplied in after `attn_drop`, where only the tracer sees them.
        if not isinstance(given.get("edge_weight"), Tensor):
            inputs[:], found[:] = [given["graph"], given["feat"]], []

    def weigh(_: nn.Module, args: Any, weights: Tensor) -> Tensor:
        if not inputs:
            return weights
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
        if not inputs:
            return
        out = tensors_in(result)[0]
        trace.sums += found
        tag = after_sum(merged(features()), features()[-1].axis(len(out)), attention=True)
        skips = getattr(layer, "res_fc", None) is not None
        trace.tags[out] = replace(tag, all_paths=max(features()[0].all_paths, 0)) if skips else tag
        inputs.clear()

    layer.register_forward_pre_hook(enter, with_kwargs=True)
    layer.register_forward_hook(leave)
    layer.get_submodule("attn_drop").register_forward_hook(weigh)

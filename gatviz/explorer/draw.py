"""The public `draw`. It runs the model for whatever a picture needs beyond the record."""

import textwrap
from dataclasses import replace

import numpy as np

from gatviz.analysis.attribution.contributions import contributions_to
from gatviz.analysis.statistics.flow import why_no_flow
from gatviz.analysis.statistics.rules import HeadRules, rules_of
from gatviz.attention.adapters.adapter import Ability, LiveAttention, adapter_of, rerun
from gatviz.attention.contributions import Contributions
from gatviz.attention.record import Attention
from gatviz.attention.same_graph import check_same_graph
from gatviz.core.errors import GatvizError
from gatviz.data.naming import NodeKey
from gatviz.explorer.abilities import kinds_of_change
from gatviz.render.figure import Figure
from gatviz.scene.build import build_scene, focus_of
from gatviz.scene.steps.build import build_steps
from gatviz.scene.types import Steps


def draw(
    attention: Attention,
    node: NodeKey | None = None,
    *,
    layer: int | None = None,
    head: int | str | None = None,
    hops: int = 1,
    magnify: float = 1,
    twin: Attention | None = None,
    other: Attention | None = None,
    output: int | str | None = None,
    beside: str | None = None,
    steps: tuple[int, int] | None = None,
    rules: bool | HeadRules = True,
) -> Figure:
    """Draw a node's neighbourhood, or a molecule with one atom in focus, beside GCN's weights.

    The figure holds every layer and head; `layer` and `head` (a number, `"mean"` or `"all"`)
    choose which opens. Whatever is left out goes to where attention is sharpest. `twin` is a
    record of the GCN twin, for its prediction, and `other` of any second model, for its weights.
    `beside` opens the right panel on `"gcn"`, `"difference"`, `"contribution"` or `"flow"`, and
    `output` is the class that contributions are to. `steps=(layer, head)` adds that head's
    computation, step by step. If the record covers enough nodes, a sentence says what each head
    does over them all, unless `rules` is false.

    Where nodes have types, `node` may be such as `("paper", 7)`. Steps of attention pooling are
    numbered on from the layers, and a graph's picture opens on the last if no node is named.
    """
    check_same_graph(attention, twin, "twin")
    check_same_graph(attention, other, "other")
    focus = focus_of(attention, node)
    adapter = attention.adapter if isinstance(attention, LiveAttention) else None
    offered, asked = kinds_of_change(adapter), str(beside).lower()
    if (cause := why_no_flow(attention)) and asked == "flow":
        raise GatvizError(cause)
    contributions, remarks = _explained(attention, focus, output, asked == "contribution")
    if remarks and asked == "contribution":
        beside = None
    unchosen = all(each is None for each in (node, layer, head, beside))
    if unchosen and attention.pooling and attention.config.task.level.pooled:
        layer = len(attention.layers) + len(attention.pooling) - 1
    scene = build_scene(
        attention,
        focus,
        layer=layer,
        head=head,
        hops=hops,
        magnify=magnify,
        twin=twin,
        other=other,
        beside=beside,
        before=rerun(replace(attention, changes=())) if offered and attention.changes else None,
        contributions=contributions,
        steps=steps_of(attention, focus, *steps) if steps else None,
        with_flow=not cause,
        offered=offered,
        offers_steps=bool(adapter and adapter.can(Ability.STEPS)),
        remarks=remarks,
        rules=rules_of(attention) if rules is True else rules or None,
    )
    return Figure(scene, attention)


def _explained(
    attention: Attention, focus: int, output: int | str | None, asked: bool
) -> tuple[Contributions | None, list[str]]:
    """The contributions, or why they failed. A user's model may fail in any way."""
    can = isinstance(attention, LiveAttention) and attention.adapter.can(Ability.CONTRIBUTIONS)
    if not (can or asked):
        return None, []
    adapter = adapter_of(attention, Ability.CONTRIBUTIONS)
    if np.isnan(attention.outputs[attention.row_of(focus)]).all():
        return None, ["There are no contributions, since this node is not predicted."] * asked
    try:
        return contributions_to(attention, focus, output), []
    except Exception as error:
        if not adapter.contribution_method or (
            output is not None and isinstance(error, GatvizError)
        ):
            raise
        return None, [f"Contributions are left out: {textwrap.shorten(str(error), 200)}"]


def steps_of(attention: Attention, node: int, layer: int, head: int) -> Steps:
    return build_steps(adapter_of(attention).trace(attention, node, layer), attention.naming, head)

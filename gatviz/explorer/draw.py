"""The public `draw`. It runs the model for whatever a picture needs beyond the record."""

from dataclasses import replace

from gatviz.analysis.attribution.contributions import contributions_to
from gatviz.attention.adapters.adapter import Ability, LiveAttention, adapter_of, rerun
from gatviz.attention.record import Attention
from gatviz.attention.same_graph import check_same_graph
from gatviz.render.figure import Figure
from gatviz.scene.build import build_scene, focus_of
from gatviz.scene.steps.build import build_steps
from gatviz.scene.types import Steps


def draw(
    attention: Attention,
    node: int | str | None = None,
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
) -> Figure:
    """Draw a node's neighbourhood, or a molecule with one atom in focus, beside GCN's weights.

    The figure holds every layer and head; `layer` and `head` (a number, `"mean"` or `"all"`)
    choose which opens. Whatever is left out goes to where attention is sharpest. `twin` is a
    record of the GCN twin, for its prediction, and `other` of any second model, for its weights.
    `beside` opens the right panel on `"gcn"`, `"difference"`, `"contribution"` or `"flow"`, and
    `output` is the class that contributions are to. `steps=(layer, head)` adds that head's
    computation, step by step.
    """
    check_same_graph(attention, twin, "twin")
    check_same_graph(attention, other, "other")
    focus, live = focus_of(attention, node), isinstance(attention, LiveAttention)
    explains = live and adapter_of(attention).can(Ability.CONTRIBUTIONS)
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
        before=rerun(replace(attention, changes=())) if live and attention.changes else None,
        contributions=contributions_to(attention, focus, output) if explains else None,
        steps=steps_of(attention, focus, *steps) if steps else None,
        with_flow=True,
    )
    return Figure(scene, attention)


def steps_of(attention: Attention, node: int, layer: int, head: int) -> Steps:
    return build_steps(adapter_of(attention).trace(attention, node, layer), attention.naming, head)

"""Whether a view can be shown of a model. Actions and links come from outside, so both ask."""

from dataclasses import replace

from gatviz.analysis.statistics.flow import why_no_flow
from gatviz.attention.adapters.adapter import Ability, Adapter
from gatviz.core.errors import GatvizError, check_index, look_up
from gatviz.core.interventions import Change, check_changes
from gatviz.data.naming import Naming
from gatviz.explorer.link import MAX_CHANGES
from gatviz.explorer.view_state import ViewState
from gatviz.scene.head_grid import MEAN, OVERLAY
from gatviz.scene.options import check_scale


def checked_view(adapter: Adapter, state: ViewState) -> ViewState:
    """The same view, with a node's name turned into its number."""
    naming, config = Naming(adapter.data, graph_of(adapter, state)), adapter.config
    heads = config.heads
    if not heads or (state.layer is not None and state.layer not in range(len(heads))):
        heads += tuple(
            step.weights.shape[1] for step in adapter.run(graph_of(adapter, state)).pooling
        )
    if state.layer is not None:
        heads = (heads[check_index(state.layer, len(heads), "layer")],)
    if state.head not in (None, MEAN, OVERLAY):
        check_index(state.head, max(heads), "head")
    if state.right == "flow" and "flow" not in comparisons(adapter):
        raise GatvizError(why_no_flow(adapter.run(graph_of(adapter, state))))
    if state.right is not None:
        look_up(dict.fromkeys(comparisons(adapter)), state.right, "comparison")
    check_scale(state.hops, state.magnify)
    if len(state.changes) > MAX_CHANGES:
        raise GatvizError(f"{MAX_CHANGES} changes are the limit. Undo one first.")
    check_changes(state.changes, len(naming.span), config.heads)
    if state.output is not None:
        adapter.require(Ability.CONTRIBUTIONS)
        check_index(state.output, len(config.task.outputs), "output")
    if state.steps is not None:
        adapter.require(Ability.STEPS)
        check_changes((Change.switch_off(*state.steps),), 0, config.heads)
    return state if state.node is None else replace(state, node=naming.find(state.node))


def graph_of(adapter: Adapter, state: ViewState) -> int:
    return adapter.first_graph if state.graph is None else state.graph


def comparisons(adapter: Adapter) -> list[str]:
    """What the right panel can be asked for by name. A second model is there without asking."""
    config = adapter.config
    offered = {
        "contribution": adapter.can(Ability.CONTRIBUTIONS),
        "flow": bool(config.heads) and not config.why_no_flow,
        "matrix": config.all_pairs,
    }
    return ["gcn", "difference", *(name for name, there in offered.items() if there)]

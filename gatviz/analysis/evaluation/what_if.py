"""What if: predictions and scores under changes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from gatviz.analysis.attribution.contributions import predicted_row
from gatviz.analysis.evaluation.scoring import Scoring
from gatviz.analysis.statistics.shares import layers_of
from gatviz.attention.adapters.adapter import Ability, adapter_of, rerun
from gatviz.attention.record import Attention
from gatviz.attention.same_graph import check_same_graph
from gatviz.core.interventions import Change, as_changes
from gatviz.data.naming import NodeKey

if TYPE_CHECKING:
    import pandas as pd


def what_if(
    attention: Attention, changes: Iterable[Change | str], node: NodeKey | None = None
) -> pd.DataFrame:
    """`output, before, after, change`: probabilities, or quantities, with and without changes."""
    import pandas as pd

    index = attention.index_of(node)
    predicted_row(attention, index)
    numbered = as_changes(changes, attention.naming.find)
    changed = rerun(attention, *numbered, nodes=None if index is None else [index])
    before, after = (each.prediction[each.row_of(index)] for each in (attention, changed))
    outputs = attention.config.task.outputs
    return pd.DataFrame(
        {"output": outputs, "before": before, "after": after, "change": after - before}
    )


def head_importance(attention: Attention) -> pd.DataFrame:
    """`layer, head, score_lost`: how much worse the held-out score is with that head off."""
    import pandas as pd

    adapter = adapter_of(attention, Ability.SWITCH_OFF)
    layers_of(attention)
    scoring, without = Scoring(attention), adapter.without_each_head(attention)
    rows = [
        (*head, scoring.gain(attention, replace(attention, outputs=outputs)))
        for head, outputs in zip(attention.config.every_head, without, strict=True)
    ]
    return pd.DataFrame(rows, columns=["layer", "head", "score_lost"])


def attention_gain(attention: Attention, uniform: Attention | None = None) -> pd.DataFrame:
    """`against, score, their_score, gain, low, high`, with a 95% interval over the examples.

    It is against the same model with its weights forced uniform, and against `uniform`: a record
    of the same examples by a model that was trained that way. A positive gain is better.
    """
    import pandas as pd

    check_same_graph(attention, uniform, "uniform")
    scoring = Scoring(attention)
    forced = rerun(attention, *map(Change.force_uniform, range(len(layers_of(attention)))))
    rivals = {"forced uniform": forced} | ({"trained uniform": uniform} if uniform else {})
    rows = [
        (name, scoring.score(attention), scoring.score(rival), scoring.gain(attention, rival),
         *scoring.interval(attention, rival))
        for name, rival in rivals.items()
    ]  # fmt: skip
    return pd.DataFrame(rows, columns=["against", "score", "their_score", "gain", "low", "high"])

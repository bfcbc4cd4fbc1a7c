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

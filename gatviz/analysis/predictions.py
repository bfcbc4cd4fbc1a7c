"""A model's predictions for many molecules, and when not to trust them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset, Skipped
from gatviz.nn.model import Model

if TYPE_CHECKING:
    import pandas as pd


def predict(model: Model, data: Dataset, progress: Progress | None = None) -> pd.DataFrame:
    """`name, smiles`, the prediction, `warning`, and then the file's own columns.

    There is a row for each of the file's records, in its order. One that could not be read has
    no prediction, and its warning gives the cause. A model of atoms gives their sum.
    """
    import pandas as pd
    from rdkit import Chem

    if not isinstance(model, Model) or not isinstance(data, Dataset) or not data.molecules:
        raise GatvizError("predict takes a gatviz model and molecules. For a graph, use record.")
    task = model.config.task
    outputs = np.concatenate(list(GatvizAdapter(model, data).graph_outputs(progress)))
    table = {
        "name": data.graph_names,
        "smiles": [Chem.MolToSmiles(molecule) for molecule in data.molecules],
        **task.objective.columns(task, task.objective.prediction(outputs)),
        "warning": [data.domain.novelty(graph, model.card) for graph in range(len(data))],
    }
    if data.labels is not None and data.task == model.config.task and not data.file:
        table["true"] = task.objective.label_column(task, data.labels.numpy())
    fields = [*data.columns, *(n for r in data.skipped for n, text in r.fields.items() if text)]
    titles = {name: f"{name} (file)" if name in table else name for name in fields}
    blank = [""] * len(data)
    own = {title: data.columns.get(name, blank) for name, title in titles.items()}
    return _with_skipped(pd.DataFrame(table | own), data.skipped, titles)


def _with_skipped(
    frame: pd.DataFrame, skipped: Sequence[Skipped], titles: Mapping[str, str]
) -> pd.DataFrame:
    """Put the records that could not be read back in their places."""
    import pandas as pd

    rows = {
        record.position: {
            "name": record.name,
            "smiles": record.structure,
            "warning": f"Not scored ({record.place}): {record.cause}",
            **{title: record.fields.get(name, "") for name, title in titles.items()},
        }
        for record in skipped
        if record.position is not None
    }
    if not rows:
        return frame
    frame.index = np.setdiff1d(np.arange(len(frame) + len(rows)), list(rows))
    return pd.concat([frame, pd.DataFrame.from_dict(rows, "index")]).sort_index()

"""A model's predictions for many molecules, graphs or nodes, and when not to trust them."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gatviz.attention.adapters.adapter import Adapter
from gatviz.attention.adapters.gatviz_adapter import GatvizAdapter
from gatviz.attention.adapters.own.calling import Calling
from gatviz.attention.adapters.own.outputs import Returns
from gatviz.attention.adapters.torch_adapter import TorchAdapter
from gatviz.attention.recording import adapter_for
from gatviz.core.errors import GatvizError
from gatviz.core.levels import GRAPH
from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset, Skipped
from gatviz.data.naming import Naming
from gatviz.nn.model import Model

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Any,
    data: Any,
    progress: Progress | None = None,
    *,
    call: Callable[[Any, Any], Any] | None = None,
    returns: Returns | None = None,
    node_names: Any = None,
    class_names: Sequence[str] | None = None,
    args: Sequence[Any] | None = None,
    **kwargs: Any,
) -> pd.DataFrame:
    """For molecules: `name, smiles`, the prediction, `warning`, and then the file's own columns.

    There is a row for each of the file's records, in its order. One that could not be read has
    no prediction, and its warning gives the cause. A gatviz model of atoms gives their sum.

    Your own model also takes a `Data`, a list or a loader, and `record`'s keywords. It gives a row
    for each `graph`, or in a node task for each `node`, with a gap where it predicts nothing.
    """
    if isinstance(model, Model) and not (isinstance(data, Dataset) and data.molecules):
        raise GatvizError("A gatviz model predicts for molecules only. For a graph, use record.")
    calling = Calling(call, args, kwargs)
    adapter = adapter_for(model, data, calling, returns, node_names, class_names)
    if isinstance(adapter, GatvizAdapter):
        return _molecule_table(adapter, data, np.concatenate(list(adapter.graph_outputs(progress))))
    assert isinstance(adapter, TorchAdapter)
    task, count, found = adapter.config.task, len(adapter.data), []
    if not task.objective.predicts:
        raise GatvizError("The model gives no prediction. Say what it gives, with returns=.")
    for graph in range(count):
        if progress:
            progress(f"Predicting for {count:,} {adapter.data.domain.graph_noun}s", graph / count)
        nodes, outputs = adapter.outputs_of(graph)
        found.append((nodes + adapter.data.node_range(graph).start, outputs))
    nodes, outputs = map(np.concatenate, zip(*found, strict=True))
    if task.level.pooled and isinstance(data, Dataset) and data.molecules:
        return _molecule_table(adapter, data, outputs)
    return _example_table(adapter, nodes, outputs)


def _example_table(adapter: Adapter, nodes: np.ndarray, outputs: np.ndarray) -> pd.DataFrame:
    """`nodes` are numbered over all the graphs."""
    import pandas as pd

    data, task, naming = adapter.data, adapter.config.task, Naming(adapter.data, None)
    examples = np.arange(len(data)) if task.level.pooled else nodes
    table: dict[str, Any] = {"graph": examples}
    if not task.level.pooled:
        graphs, within = naming.locate(nodes)
        typed = naming.columns("node", nodes)
        table = {"graph": graphs} | (typed if len(typed) > 1 else {"node": within})
        if data.domain.has_names:
            table["name"] = [naming.name(node) for node in nodes.tolist()]
    elif data.molecules:
        table["smiles"] = _smiles(data)
    # As a graph task, since nothing has been summed.
    columns = task.objective.columns(replace(task, level=GRAPH), task.objective.prediction(outputs))
    predictions = pd.DataFrame(columns).mask(pd.Series(np.isnan(outputs).any(1)), axis=0)
    frame = pd.concat([pd.DataFrame(table), predictions], axis=1)
    if data.labels is not None and data.task == task and data.labels.shape[1:].numel() == 1:
        labels = data.labels[examples]
        truth = pd.Series(task.objective.label_column(task, labels.numpy()))
        frame["true"] = truth.where(task.objective.known(labels).numpy())
    return frame


def _smiles(data: Dataset) -> list[str]:
    from rdkit import Chem

    return [Chem.MolToSmiles(molecule) for molecule in data.molecules]


def _molecule_table(adapter: Adapter, data: Dataset, outputs: np.ndarray) -> pd.DataFrame:
    import pandas as pd

    task, card = adapter.config.task, adapter.config.card
    table = {
        "name": data.graph_names,
        "smiles": _smiles(data),
        **task.objective.columns(task, task.objective.prediction(outputs)),
        "warning": [data.domain.novelty(graph, card) for graph in range(len(data))],
    }
    if data.labels is not None and data.task == task and not data.file:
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

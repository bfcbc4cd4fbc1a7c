"""A model's predictions for many molecules, and when not to trust them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import torch

from gatviz.attention.record import as_prediction
from gatviz.core.config import Card, Task
from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset, Skipped
from gatviz.data.graphs.node_features import as_model_sees
from gatviz.nn.model import Model

if TYPE_CHECKING:
    import pandas as pd
    from rdkit.Chem import Mol

# Small enough to stay in the processor's cache, and to show progress.
ATOMS_AT_ONCE = 4000
# Past this multiple of the largest training molecule, a molecule is called far larger.
FAR_LARGER = 1.25


@torch.no_grad()
def predict(model: Model, data: Dataset, progress: Progress | None = None) -> pd.DataFrame:
    """`name, smiles`, the prediction, `warning`, and then the file's own columns.

    There is a row for each of the file's records, in its order. One that could not be read has
    no prediction, and its warning gives the cause. A model of atoms gives their sum.
    """
    import pandas as pd
    from rdkit import Chem

    if not isinstance(model, Model) or not isinstance(data, Dataset) or not data.molecules:
        raise GatvizError("predict takes a gatviz model and molecules. For a graph, use record.")
    data = as_model_sees(data, model.config.schema)
    outputs = np.concatenate(list(_outputs(model, data, progress)))
    table = {
        "name": data.graph_names,
        "smiles": [Chem.MolToSmiles(molecule) for molecule in data.molecules],
        **prediction_columns(outputs, model.config.task),
        "warning": [unlike_training(molecule, model.card) for molecule in data.molecules],
    }
    if data.labels is not None and data.task == model.config.task and not data.fingerprint:
        labels = data.labels.numpy()
        table["true"] = (
            labels[:, 0] if labels.ndim > 1 else np.array(model.config.task.outputs, object)[labels]
        )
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


def prediction_columns(outputs: np.ndarray, task: Task) -> dict[str, np.ndarray]:
    values = as_prediction(outputs, task)
    if task.objective == "classes":
        chances = {f"probability of {n}": v for n, v in zip(task.outputs, values.T, strict=True)}
        listed = list(chances.items())[len(chances) == 2 :]
        return {"predicted": np.array(task.outputs, object)[values.argmax(1)], **dict(listed)}
    if task.objective == "multilabel":
        return {f"probability of {n}": v for n, v in zip(task.outputs, values.T, strict=True)}
    columns, summed = {}, ", summed" * (task.level == "node")
    for k, column in enumerate(values.T):
        columns[f"predicted {task.heading(k)}{summed}"] = column
        if task.logged and task.logged[k]:
            linear = replace(task, logged=(False,) * len(task.logged))
            columns[f"predicted {linear.heading(k)}"] = 10**column
    return columns


def unlike_training(molecule: Mol, card: Card | None) -> str:
    """Why this molecule is outside what a model has seen; empty if it is not."""
    from gatviz.data.molecules.build import elements_of

    if card is None or not card.elements:
        return ""
    reasons, atoms = [], molecule.GetNumAtoms()
    if unseen := sorted(elements_of(molecule) - set(card.elements)):
        reasons.append(f"no training molecule has {' or '.join(unseen)}")
    if atoms > FAR_LARGER * card.most_atoms:
        reasons.append(f"it has {atoms} atoms, and the largest in training had {card.most_atoms}")
    return "; ".join(reasons)


def _outputs(model: Model, data: Dataset, progress: Progress | None) -> Iterator[np.ndarray]:
    whole = data.graph.to(model.device)
    chunks = (whole.ptr[:-1] // ATOMS_AT_ONCE).unique_consecutive(return_counts=True)[1]
    for parts in torch.arange(len(data), device=model.device).split(chunks.tolist()):
        if progress:
            progress(f"Predicting for {len(data):,} molecules", int(parts[0]) / len(data))
        graph = model.adapt(whole.select(int(parts[0]), len(parts)))
        if model.config.task.level == "graph":
            yield model(model.batch(graph, parts - parts[0])).outputs.cpu().numpy()
        else:
            atoms = model(model.batch(graph, torch.arange(graph.num_nodes, device=graph.device)))
            yield np.add.reduceat(atoms.outputs.cpu().numpy(), graph.ptr[:-1].cpu().numpy())

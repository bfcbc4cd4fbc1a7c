"""RDKit molecules as a `Dataset`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from rdkit import Chem, RDConfig
from torch import Tensor

from gatviz.catalogue.datasets import DatasetRow
from gatviz.core.config import ATOMS
from gatviz.core.objectives import CLASSES
from gatviz.core.progress import Progress
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset, Skipped, schema_of
from gatviz.data.molecules import atom_features
from gatviz.data.molecules.domain import Molecules
from gatviz.data.readers.molecules.structures import BadRecord, parse_smiles, tidy


def molecule_dataset(
    name: str, molecules: Sequence[Chem.Mol], names: Sequence[str], progress: Progress | None = None
) -> Dataset:
    graph = atom_features.molecule_graph(molecules, progress)
    schema = schema_of(ATOMS, graph, atom_features.VERSION)
    return Dataset(
        name, graph, schema, domain=Molecules(graph_names=tuple(names), molecules=tuple(molecules))
    )


def benchmark_molecules(
    name: str, task: Task, smiles: Iterable[str], labels: Tensor | None
) -> Dataset:
    """Benchmarks hold a few SMILES that RDKit rejects. They are listed as skipped."""
    molecules, kept, skipped = [], [], []
    for index, text in enumerate(smiles):
        try:
            molecules.append(tidy(parse_smiles(str(text)))[0])
            kept.append(index)
        except BadRecord as cause:
            skipped.append(Skipped(f"record {index + 1}", str(cause)))
    if labels is not None:
        labels = labels[kept].flatten().long() if task.objective == CLASSES else labels[kept]
    data = molecule_dataset(name, molecules, [""] * len(molecules))
    return replace(data, task=task, labels=labels, skipped=tuple(skipped))


def nci_substructure(name: str, row: DatasetRow) -> Dataset:
    """The NCI molecules that RDKit ships, labelled by whether they hold the row's substructure."""
    lines = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text("utf-8").splitlines()
    data = benchmark_molecules(name, row.task, (line.split()[0] for line in lines), None)
    found = [bool(data.domain.matching_nodes(k, row.substructure)) for k in range(len(data))]
    return replace(data, labels=torch.tensor(found).long())

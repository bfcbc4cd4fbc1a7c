"""The molecules behind PyG graphs that carry their SMILES."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from rdkit import Chem, rdBase

from gatviz.core.graph import Graph
from gatviz.data.domain import Domain
from gatviz.data.molecules.domain import Molecules


def molecules_of(
    smiles: Sequence[Any], graph: Graph, otherwise: Domain
) -> tuple[Domain, tuple[str, ...]]:
    """Only if each one's atoms and bonds are its graph's nodes and edges, in the same order."""
    molecules, ptr = [], graph.ptr.tolist()
    offsets, pairs = graph.edges.offsets.numpy(), graph.edge_index.numpy()
    for index, text in enumerate(smiles):
        first, last = ptr[index : index + 2]
        senders, receivers = pairs[:, offsets[first] : offsets[last]] - first
        molecule = _parsed(str(text), last - first)
        if molecule is None or not _has_bonds(molecule, senders, receivers):
            cause = f"Graph {index} does not match its smiles atom by atom"
            return otherwise, (f"{cause}, so none is drawn as a molecule.",)
        molecules.append(molecule)
    return Molecules(graph_names=[""] * len(molecules), molecules=molecules), ()


def _parsed(text: str, atoms: int) -> Chem.Mol | None:
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(text)
    if molecule is not None and molecule.GetNumAtoms() < atoms:
        molecule = Chem.AddHs(molecule)
    return molecule if molecule is not None and molecule.GetNumAtoms() == atoms else None


def _has_bonds(molecule: Chem.Mol, senders: np.ndarray, receivers: np.ndarray) -> bool:
    bonded = Chem.GetAdjacencyMatrix(molecule) + np.eye(molecule.GetNumAtoms(), dtype=int)
    return len(senders) == bonded.sum() and bool(bonded[receivers, senders].all())

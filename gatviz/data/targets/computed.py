"""Labels for data that has none."""

from collections.abc import Callable

import numpy as np
import torch
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors, rdPartialCharges

from gatviz.core.errors import GatvizError
from gatviz.data.dataset import Dataset

COMMUNITIES = "communities"
MAX_COMMUNITIES = 12
MAX_COMMUNITY_EDGES = 500_000


def _crippen(molecule: Chem.Mol) -> np.ndarray:
    """Each hydrogen's share goes to its atom, so the atoms add up to RDKit's logP."""
    full = Chem.AddHs(molecule)
    heavy = molecule.GetNumAtoms()
    hosts = [
        full.GetAtomWithIdx(k).GetNeighbors()[0].GetIdx() for k in range(heavy, full.GetNumAtoms())
    ]
    shares = [logp for logp, _ in rdMolDescriptors._CalcCrippenContribs(full)]
    return np.bincount([*range(heavy), *hosts], shares)


def _gasteiger(molecule: Chem.Mol) -> np.ndarray:
    """NaN for elements that the method has no parameters for."""
    copy = Chem.Mol(molecule)
    rdPartialCharges.ComputeGasteigerCharges(copy)
    return np.array([float(atom.GetProp("_GasteigerCharge")) for atom in copy.GetAtoms()])


ATOM_TARGETS: dict[str, tuple[str, Callable[[Chem.Mol], np.ndarray]]] = {
    "crippen": ("Crippen logP share (computed)", _crippen),
    "gasteiger": ("Gasteiger charge (computed)", _gasteiger),
}


def atom_labels(data: Dataset, target: str) -> torch.Tensor:
    values = np.concatenate([ATOM_TARGETS[target][1](molecule) for molecule in data.molecules])
    return torch.from_numpy(values).float()[:, None]


def communities(data: Dataset) -> list[str]:
    """Each node's Louvain community, largest first. The smallest ones share a class."""
    import networkx as nx

    ends = data.graph.edge_index
    ends = ends[:, ends[0] != ends[1]].sort(0).values.unique(dim=1)
    if ends.shape[1] > MAX_COMMUNITY_EDGES:
        raise GatvizError(
            f"Communities are detected in graphs of up to {MAX_COMMUNITY_EDGES:,} edges. "
            "Add a node table with labels."
        )
    graph = nx.empty_graph(data.graph.num_nodes)
    graph.add_edges_from(ends.t().tolist())
    found = sorted(nx.community.louvain_communities(graph, seed=0), key=lambda c: (-len(c), min(c)))
    if len(found) < 2:
        raise GatvizError("The graph is all one community. Add a node table with labels.")
    names = ["Smaller communities"] * data.graph.num_nodes
    for rank, members in enumerate(found[:MAX_COMMUNITIES]):
        for node in members:
            names[node] = f"Community {chr(ord('A') + rank)}"
    return names

"""Numbers for atoms and bonds. Every one-hot group ends in an "other" slot, so nothing fails.

Shipped models depend on this exact layout: a change needs a new `VERSION`.
"""

from collections.abc import Sequence

import numpy as np
import torch
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors, rdPartialCharges

from gatviz.core.graph import Graph
from gatviz.core.progress import Progress

VERSION = 1

_Hybrid, _Bond = Chem.HybridizationType, Chem.BondType
ELEMENTS = (6, 7, 8, 9, 15, 16, 17, 35, 53, 5, 14, 34, 11, 19)
ELEMENT_NAMES = (*map(Chem.GetPeriodicTable().GetElementSymbol, ELEMENTS), "other")
BOND_NAMES = ("single", "double", "triple", "aromatic", "other")
# The last features are properties that RDKit computes. A model that learns one is not shown them.
COMPUTED_WIDTH = 5
_ATOM_GROUPS = (
    ELEMENTS,
    (0, 1, 2, 3, 4),  # heavy neighbours
    (0, 1, 2, 3),  # hydrogens
    (0, -1, 1),  # formal charge
    tuple(map(int, (_Hybrid.SP, _Hybrid.SP2, _Hybrid.SP3))),
    (0, 3, 4, 5, 6, 7),  # smallest ring
    (0, 1, 2),  # rings
    (0,),  # aromatic
    (0,),  # unpaired electrons
)
_BOND_GROUPS = (
    tuple(map(int, (_Bond.SINGLE, _Bond.DOUBLE, _Bond.TRIPLE, _Bond.AROMATIC))),
    (0,),  # conjugated
    (0,),  # in a ring
)


def molecule_graph(molecules: Sequence[Chem.Mol], progress: Progress | None = None) -> Graph:
    """One part for each molecule, with atoms in the molecule's own order."""
    atoms: list[tuple[int, ...]] = []
    bonds: list[tuple[int, ...]] = []
    computed: list[tuple[float, ...]] = []
    for index, molecule in enumerate(molecules):
        if progress and index % 500 == 0:
            progress(f"Describing {len(molecules):,} molecules", index / len(molecules))
        bonds += _bond_rows(molecule, first_atom=len(atoms))
        atoms += _atom_rows(molecule)
        computed += _computed_rows(molecule)
    bond_table = np.array(bonds, dtype=np.int64).reshape(-1, 2 + len(_BOND_GROUPS))
    ends = torch.from_numpy(bond_table[:, :2].T.copy())
    edge_index = torch.cat([ends, ends.flip(0)], 1)
    bond_features = _one_hot(bond_table[:, 2:], _BOND_GROUPS).repeat(2, 1)
    # Each atom also counts its own bonds, so twins with no scores know the same facts.
    bond_counts = torch.zeros(len(atoms), bond_features.shape[1])
    bond_counts.index_add_(0, edge_index[1], bond_features)
    sizes = torch.tensor([molecule.GetNumAtoms() for molecule in molecules])
    # Few properties grow in step with size, so a sum over atoms needs to know how many there are.
    size = sizes.repeat_interleave(sizes)[:, None]
    columns = [_one_hot(np.array(atoms), _ATOM_GROUPS), bond_counts / 2, 3 / size, size.log() - 2.5]
    # Gasteiger's method has no numbers for metals. The factors bring each column near ±1.
    scaled = torch.tensor(computed).nan_to_num(0, 0, 0) * torch.tensor([4, 4, 2, 1 / 3, 1 / 15])
    features = torch.cat([*columns, scaled.clamp(-4, 4)], 1)
    return Graph.build(features, edge_index, bond_features, sizes=sizes)


def _atom_rows(molecule: Chem.Mol) -> list[tuple[int, ...]]:
    rings = molecule.GetRingInfo()
    # Indexing is about twice as quick as RDKit's GetAtoms iterator.
    atoms = map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms()))
    return [
        (
            atom.GetAtomicNum(),
            atom.GetDegree(),
            atom.GetTotalNumHs(),
            atom.GetFormalCharge(),
            int(atom.GetHybridization()),
            rings.MinAtomRingSize(index),
            rings.NumAtomRings(index),
            atom.GetIsAromatic(),
            atom.GetNumRadicalElectrons(),
        )
        for index, atom in enumerate(atoms)
    ]


def _computed_rows(molecule: Chem.Mol) -> list[tuple[float, ...]]:
    """Charge of the atom and of its hydrogens; Crippen logP and refractivity; polar area."""
    copy = Chem.Mol(molecule, quickCopy=True)
    rdPartialCharges.ComputeGasteigerCharges(copy)
    atoms = map(copy.GetAtomWithIdx, range(copy.GetNumAtoms()))
    shares = rdMolDescriptors._CalcCrippenContribs(copy), rdMolDescriptors._CalcTPSAContribs(copy)
    return [
        (
            atom.GetDoubleProp("_GasteigerCharge"),
            atom.GetDoubleProp("_GasteigerHCharge"),
            *crippen,
            area,
        )
        for atom, crippen, area in zip(atoms, *shares, strict=True)
    ]


def _bond_rows(molecule: Chem.Mol, first_atom: int) -> list[tuple[int, ...]]:
    return [
        (
            first_atom + bond.GetBeginAtomIdx(),
            first_atom + bond.GetEndAtomIdx(),
            int(bond.GetBondType()),
            bond.GetIsConjugated(),
            bond.IsInRing(),
        )
        for bond in map(molecule.GetBondWithIdx, range(molecule.GetNumBonds()))
    ]


def _one_hot(table: np.ndarray, groups: Sequence[Sequence[int]]) -> torch.Tensor:
    columns = []
    for values, known in zip(table.T, groups, strict=True):
        matches = values[:, None] == np.array(known)
        columns += [matches, ~matches.any(1, keepdims=True)]
    return torch.from_numpy(np.concatenate(columns, 1).astype(np.float32))

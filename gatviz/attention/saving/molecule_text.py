"""A molecule as a MOL block, which keeps the order of its atoms and bonds.

Its stereochemistry follows as JSON. Wedges and crossed bonds would turn some bonds round, and the
molecule would then be drawn differently.
"""

import json
from dataclasses import asdict, dataclass

from rdkit import Chem

from gatviz.attention.saving.requirements import require
from gatviz.core.typed_json import from_json
from gatviz.data.readers.molecules.structures import (
    MAX_ATOMS,
    BadRecord,
    parse_mol_block,
    sanitise,
)

# A user's own graphs may have hydrogens as nodes.
MAX_NODES = 3 * MAX_ATOMS
MAX_CHARACTERS = 200 * MAX_NODES
_CENTRES = ("CHI_TETRAHEDRAL_CW", "CHI_TETRAHEDRAL_CCW")


@dataclass(frozen=True)
class Stereo:
    centres: list[tuple[int, str]]  # an atom and its chirality
    bonds: list[tuple[int, str, list[int]]]  # a bond, its kind, and the atoms that this refers to
    ranked: bool = False  # whether its atoms have CIP ranks, by which RDKit orders a drawing


def as_text(molecule: Chem.Mol) -> str:
    require(molecule.GetNumAtoms() <= MAX_NODES, f"a molecule has over {MAX_NODES:,} atoms")
    tags = [atom.GetChiralTag().name for atom in molecule.GetAtoms()]
    stereo = Stereo(
        [(atom, tag) for atom, tag in enumerate(tags) if tag in _CENTRES],
        [
            (bond.GetIdx(), bond.GetStereo().name, list(bond.GetStereoAtoms()))
            for bond in molecule.GetBonds()
            if bond.GetStereo() != Chem.BondStereo.STEREONONE
        ],
        bool(molecule.GetAtomWithIdx(0).HasProp("_CIPRank")),
    )
    plain = Chem.Mol(molecule, quickCopy=True)
    Chem.RemoveStereochemistry(plain)
    return f"{Chem.MolToMolBlock(plain, includeStereo=False)}{json.dumps(asdict(stereo))}"


def from_text(text: str) -> Chem.Mol:
    require(len(text) <= MAX_CHARACTERS, f"a molecule has over {MAX_NODES:,} atoms")
    block, _, last = text.rpartition("\n")
    try:
        molecule = parse_mol_block(block + "\n")
        sanitise(molecule)
    except BadRecord as cause:
        raise ValueError(f"a molecule cannot be read, since {cause}") from cause
    molecule.RemoveAllConformers()
    Chem.RemoveStereochemistry(molecule)
    _set_stereo(molecule, from_json(Stereo, json.loads(last), "a molecule's stereochemistry"))
    return molecule


def _set_stereo(molecule: Chem.Mol, stereo: Stereo) -> None:
    misfit = "a molecule's stereochemistry does not fit it"
    for atom, tag in stereo.centres:
        require(0 <= atom < molecule.GetNumAtoms() and tag in _CENTRES, misfit)
        molecule.GetAtomWithIdx(atom).SetChiralTag(Chem.ChiralType.names[tag])
    for index, kind, atoms in stereo.bonds:
        require(0 <= index < molecule.GetNumBonds() and kind in Chem.BondStereo.names, misfit)
        bond = molecule.GetBondWithIdx(index)
        if atoms or kind not in ("STEREOANY", "STEREOATROPCW", "STEREOATROPCCW"):
            ends = bond.GetBeginAtom(), bond.GetEndAtom()
            around = [{other.GetIdx() for other in end.GetNeighbors()} for end in ends]
            require(len(atoms) == 2 and atoms[0] in around[0] and atoms[1] in around[1], misfit)
            bond.SetStereoAtoms(*atoms)
        bond.SetStereo(Chem.BondStereo.names[kind])
    Chem.SetDoubleBondNeighborDirections(molecule)
    Chem.AssignStereochemistry(molecule, force=True, flagPossibleStereoCenters=stereo.ranked)

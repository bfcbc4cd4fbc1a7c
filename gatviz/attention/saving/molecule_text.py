"""A molecule as a MOL block, which keeps the order of its atoms and bonds."""

from rdkit import Chem

from gatviz.data.readers.molecules.structures import (
    MAX_ATOMS,
    BadRecord,
    parse_mol_block,
    sanitise,
)

# A user's own graphs may have hydrogens as nodes.
MAX_LINES = 8 * MAX_ATOMS


def as_text(molecule: Chem.Mol) -> str:
    return str(Chem.MolToMolBlock(molecule))


def from_text(text: str) -> Chem.Mol:
    try:
        molecule = parse_mol_block(text)
        sanitise(molecule)
    except BadRecord as cause:
        raise ValueError(f"a molecule cannot be read, since {cause}") from cause
    return molecule

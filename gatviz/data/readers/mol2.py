"""Tripos MOL2 files."""

import re
from collections.abc import Iterator
from functools import partial

from rdkit import Chem, rdBase

from gatviz.data.readers.records import Record
from gatviz.data.readers.structures import MAX_ATOMS, BadRecord

_START = "@<TRIPOS>MOLECULE"


def read_mol2(text: str) -> Iterator[Record]:
    """Each section is parsed alone: RDKit reads only the first that it is given."""
    for number, section in enumerate(text.split(_START)[1:], 1):
        name = [*section.split("\n", 2), ""][1].strip()
        yield Record(f"record {number}", partial(_parse, f"{_START}{section}\n"), name.strip("*"))


def _parse(section: str) -> Chem.Mol:
    table = re.search(r"@<TRIPOS>ATOM.*\n((?:[^@].*\n)*)", section)
    rows = [line.split() for line in table[1].splitlines()] if table else []
    types = [row[5] for row in rows if len(row) > 5]
    if len(types) > 3 * MAX_ATOMS:
        raise BadRecord(f"it has {len(types):,} atoms, and the limit is {MAX_ATOMS:,}")
    if odd := next(
        (kind for kind in types if not re.fullmatch(r"[A-Z][a-z]?(\.\w+)*|LP", kind)), None
    ):
        raise BadRecord(
            f"its atom types, such as {odd!r}, are force-field (GAFF or Amber) types, not SYBYL "
            "types; convert it to SDF"
        )
    with rdBase.BlockLogs():
        molecule = Chem.MolFromMol2Block(section, sanitize=False, removeHs=False)
    if molecule is None:
        raise BadRecord("its atom or bond table is malformed or cut off")
    if molecule.GetNumAtoms() == molecule.GetNumHeavyAtoms():
        _restore_hydrogens(molecule)
    return molecule


def _restore_hydrogens(molecule: Chem.Mol) -> None:
    """In a file with no hydrogens, RDKit takes each missing one for a radical or a charge."""
    for atom in molecule.GetAtoms():
        atom.SetNoImplicit(False)
        atom.SetNumRadicalElectrons(0)
        # A charge is real if the bonds demand it, as in a nitro group, or if it is a lone ion's.
        balances = any(other.GetFormalCharge() > 0 for other in atom.GetNeighbors())
        if atom.GetFormalCharge() < 0 and atom.GetDegree() and not balances:
            atom.SetFormalCharge(0)

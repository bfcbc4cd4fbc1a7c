"""The ligands of a PDB file."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

from rdkit import Chem, rdBase
from rdkit.Chem import rdDetermineBonds

from gatviz.data.readers.records import Record, Records
from gatviz.data.readers.structures import MAX_ATOMS, BadRecord

_WATER = ("HOH", "WAT", "DOD", "SOL", "TIP")
# Past this many steps, the search for bond orders is not going to end soon.
_MAX_STEPS = 20_000


def read_pdb(text: str) -> Records:
    """Each HETATM residue is a molecule. A file with none is taken whole, as one molecule."""
    first_model, _, rest = text.partition("\nENDMDL")
    atoms = [line for line in first_model.split("\n") if line.startswith(("ATOM  ", "HETATM"))]
    dry = [line for line in atoms if line[17:20] not in _WATER]
    residues: dict[str, list[str]] = {}
    for line in dry:
        if line.startswith("HETATM"):
            residues.setdefault(" ".join(line[17:27].split()), []).append(line)
    residues = residues or ({"": dry} if dry else {})
    notes = []
    if left_out := len(atoms) - sum(map(len, residues.values())):
        notes.append(f"{left_out:,} protein and water atoms were left out; only ligands are read.")
    if "\nMODEL" in rest:
        notes.append("Only the first MODEL was read.")
    return Records(_records(text, residues), notes)


def _records(text: str, residues: dict[str, list[str]]) -> Iterator[Record]:
    lines = text.split("\n")
    title = next((line[10:].strip() for line in lines if line.startswith("COMPND")), "")
    links: dict[str, list[str]] = {}
    for line in lines:
        if line.startswith("CONECT"):
            links.setdefault(line[6:11], []).append(line)
    for residue, atoms in residues.items():
        own = [link for atom in atoms for link in links.get(atom[6:11], [])]
        hydrogens = any(
            (atom[76:78].strip() or atom[12:14].strip(" 0123456789")) in ("H", "D")
            for atom in atoms
        )
        ordered = any(_repeats_a_partner(link) for link in own)
        unknown = len(atoms) > 1 and not hydrogens and not ordered
        yield Record(
            f"residue {residue}".strip(),
            partial(_parse, atoms, own, find_orders=hydrogens and not ordered),
            title if title and len(residues) == 1 and "MOL_ID" not in title else residue,
            note="the file has neither hydrogens nor bond orders, so every bond was taken as "
            "single and predictions may be far off; use SDF or SMILES if you can" * unknown,
        )


def _repeats_a_partner(link: str) -> bool:
    """Some programs write a double bond by naming the partner twice."""
    partners = Counter(link[start : start + 5].strip() for start in range(11, 31, 5))
    return any(partner and count > 1 for partner, count in partners.items())


def _parse(atoms: list[str], links: list[str], find_orders: bool) -> Chem.Mol:
    if len(atoms) > 3 * MAX_ATOMS:
        raise BadRecord(
            f"it has {len(atoms):,} atoms and no HETATM ligand; the limit is {MAX_ATOMS:,}"
        )
    with rdBase.BlockLogs():
        molecule = Chem.MolFromPDBBlock("\n".join(atoms + links), sanitize=False, removeHs=False)
        if molecule is None:
            raise BadRecord("its atom lines are malformed")
        return _with_bond_orders(molecule) if find_orders else molecule


def _with_bond_orders(molecule: Chem.Mol) -> Chem.Mol:
    """PDB files seldom state the charge, so those near the stated one are tried too."""
    stated = Chem.GetFormalCharge(molecule)
    for charge in (stated + step for step in (0, 1, -1, 2, -2)):
        trial = Chem.Mol(molecule)
        try:
            rdDetermineBonds.DetermineBondOrders(trial, charge=charge, maxIterations=_MAX_STEPS)
        except (ValueError, RuntimeError):
            continue
        # A charged carbon means that hydrogens are missing, and not that the orders were found.
        if not any(a.GetAtomicNum() == 6 and a.GetFormalCharge() for a in trial.GetAtoms()):
            return trial
    raise BadRecord("its bond orders cannot be worked out; some hydrogens may be missing. Use SDF")

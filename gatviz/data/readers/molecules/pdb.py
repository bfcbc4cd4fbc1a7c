"""The ligands of a PDB file."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial

from rdkit import Chem, rdBase

from gatviz.data.readers.molecules.bond_orders import is_metal
from gatviz.data.readers.molecules.from_geometry import (
    check_size,
    from_geometry,
    from_orders,
)
from gatviz.data.readers.molecules.pdb_atoms import (
    element_in,
    residue_of,
    serial,
    site_of,
    within_reach,
)
from gatviz.data.readers.molecules.pdb_models import Model, split_models
from gatviz.data.readers.molecules.records import Record, Records
from gatviz.data.readers.molecules.structures import BadRecord

_WATER = ("HOH", "WAT", "DOD", "SOL", "TIP")
_AMINO_ACIDS = re.compile(
    "ALA|ARG|ASN|ASP|CYS|GLN|GLU|GLY|HIS|ILE|LEU|LYS|MET|PHE|PRO|SER|THR|TRP|TYR|VAL"
)

Orders = dict[tuple[str, str], int]


def read_pdb(text: str) -> Records:
    """Each HETATM residue, with those bonded to it, is a molecule. A model with none is one."""
    models, records, left_out = split_models(text), [], 0
    for number, model in enumerate(models, 1):
        atoms, moved = _first_locations([a for a in model.atoms if a[17:20] not in _WATER])
        ligands = list(_ligands(atoms, model))
        left_out += len(model.atoms) - sum(moved.values()) - sum(len(own) for own, *_ in ligands)
        where = f"model {number}" * (len(models) > 1)
        titled = len(ligands) == 1 and "MOL_ID" not in model.title
        for own, orders, attached in ligands:
            residues = list(dict.fromkeys(map(residue_of, own)))
            label = residues[0] if own[0].startswith("HETATM") else ""
            records.append(
                Record(
                    ", ".join(filter(None, (where, label and f"residue {label}"))) or "the file",
                    partial(_parse, own, orders, attached),
                    model.title * titled or " ".join(filter(None, (label, where))),
                    note="the atoms have alternate locations, of which the first was read"
                    * any(moved[residue] for residue in residues),
                )
            )
    note = f"{left_out:,} protein and water atoms were left out; only ligands are read."
    return Records(records, [note] * bool(left_out))


def _first_locations(atoms: list[str]) -> tuple[list[str], Counter[str]]:
    """The atoms of each residue's first location, and how many others each residue had."""
    first: dict[str, str] = {}
    kept, moved = [], Counter[str]()
    for atom in atoms:
        location = atom[16:17].strip()
        if location and first.setdefault(residue_of(atom), location) != location:
            moved[residue_of(atom)] += 1
        else:
            kept.append(atom)
    return kept, moved


def _ligands(atoms: list[str], model: Model) -> Iterator[tuple[list[str], Orders, str]]:
    """Each ligand's atoms, its CONECT bonds, and the protein residue that it is bonded to."""
    import networkx as nx

    # A protein's serial numbers may overflow or start again; CONECT lines are for the ligands.
    by_serial = {serial(a): a for a in sorted(atoms, key=lambda a: a.startswith("HETATM"))}
    orders = {pair: n for pair, n in model.orders().items() if set(pair) <= by_serial.keys()}
    listed = {number for pair in orders for number in pair}
    hetero = {residue_of(atom) for atom in atoms if atom.startswith("HETATM")}
    # Open Babel writes part of a drug as ATOM if it is like an amino acid, but lists its bonds.
    protein = {residue_of(atom) for atom in atoms if serial(atom) not in listed} - hetero
    if not hetero:
        yield from [(atoms, orders, "")] * bool(atoms)
        return
    if protein:
        protein = set(map(residue_of, atoms)) - hetero
    graph = nx.Graph()
    graph.add_nodes_from(r for r in map(residue_of, atoms) if r not in protein)
    attached = {}
    for pair in [(by_serial[a], by_serial[b]) for a, b in orders] + _contacts(atoms, listed):
        first, second = sorted(map(residue_of, pair), key=protein.__contains__)
        if first in protein or any(is_metal(element_in(atom)) for atom in pair):
            continue
        if second in protein:
            attached[first] = second
        else:
            graph.add_edge(first, second)
    group = {r: k for k, residues in enumerate(nx.connected_components(graph)) for r in residues}
    members, bonds = defaultdict(list), defaultdict[int | None, Orders](dict)
    for atom in atoms:
        if residue_of(atom) in group:
            members[group[residue_of(atom)]].append(atom)
    for pair, order in orders.items():
        one, other = (group.get(residue_of(by_serial[number])) for number in pair)
        if one == other:
            bonds[one][pair] = order
    for k, own in members.items():
        yield own, bonds[k], next(filter(None, (attached.get(residue_of(a)) for a in own)), "")


def _contacts(atoms: list[str], listed: set[str]) -> list[tuple[str, str]]:
    """Bonds between residues, for the HETATM atoms that no CONECT line names."""
    asked = [k for k, a in enumerate(atoms) if a.startswith("HETATM") and serial(a) not in listed]
    if not asked or len(set(map(residue_of, atoms))) == 1:
        return []
    try:
        pairs = [(atoms[a], atoms[b]) for a, b in within_reach(list(map(site_of, atoms)), asked)]
    except BadRecord:  # It is reported with the ligand that has the bad line.
        return []
    # Residues that touch at many atoms are alternatives in one place, not one molecule.
    touching = Counter(frozenset(map(residue_of, pair)) for pair in pairs)
    return [pair for pair in pairs if touching[frozenset(map(residue_of, pair))] <= 2]


def _parse(atoms: list[str], orders: Orders, attached: str) -> Chem.Mol:
    if attached:
        raise BadRecord(f"it is bonded to {attached}, so it is not a whole molecule")
    check_size(len(atoms), " but no HETATM ligand" * all(a.startswith("ATOM") for a in atoms))
    sites = list(map(site_of, atoms))
    index = {serial(atom): k for k, atom in enumerate(atoms)}
    if orders and len(index) < len(atoms):
        raise BadRecord("its atoms share serial numbers, so its CONECT lines are ambiguous")
    bonds = {(min(index[a], index[b]), max(index[a], index[b])): n for (a, b), n in orders.items()}
    unlisted = sorted(set(range(len(atoms))).difference(*bonds))
    near = within_reach(sites, unlisted) if unlisted else []
    complete = all("H" in (sites[a].element, sites[b].element) for a, b in near)
    if complete and max(bonds.values(), default=1) > 1:
        return from_orders(sites, dict.fromkeys(near, 1) | bonds)
    if not bonds and len({site.position for site in sites}) < len(sites):
        raise BadRecord("it has no CONECT lines, and its coordinates put atoms in the same place")
    if all(_AMINO_ACIDS.fullmatch(atom[17:20]) for atom in atoms):
        return from_orders(sites, _peptide_bonds(atoms))
    if unlisted:  # CONECT lines that leave out atoms may leave out other bonds too.
        near = near if complete else within_reach(sites, list(range(len(sites))))
    return from_geometry(sites, sorted({*bonds, *near}))


def _peptide_bonds(atoms: list[str]) -> dict[tuple[int, int], int]:
    """RDKit knows the standard residues' bond orders by their atoms' names."""
    with rdBase.BlockLogs():
        block = "\n".join(f"{atom[:16]} {atom[17:]}" for atom in atoms)
        peptide = Chem.MolFromPDBBlock(block, sanitize=False, removeHs=False)
    if peptide is None or peptide.GetNumAtoms() != len(atoms):
        raise BadRecord("its atom lines are malformed")
    return {
        (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()): int(bond.GetBondTypeAsDouble())
        for bond in peptide.GetBonds()
    }

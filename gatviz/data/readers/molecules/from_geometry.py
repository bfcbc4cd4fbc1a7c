"""From atoms in space and the bonds between them, as MOL2 and PDB give them, to a molecule."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, islice
from typing import NamedTuple

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolTransforms

from gatviz.data.readers.molecules.bond_orders import OPEN, readings
from gatviz.data.readers.molecules.radicals import note_lone_hydrogen, with_radicals
from gatviz.data.readers.molecules.structures import MAX_ATOMS, BadRecord, add_note, sanitise

_TABLE = Chem.GetPeriodicTable()
_ELEMENTS = {_TABLE.GetElementSymbol(number) for number in range(1, 119)}
_ION_CHARGES = dict.fromkeys(("Li", "Na", "K", "Rb", "Cs"), 1) | dict.fromkeys(
    ("Mg", "Ca", "Sr", "Ba", "Zn"), 2
)
_HALOGENS = ("F", "Cl", "Br", "I")
_UNBALANCED = Chem.MolFromSmarts("[#7+,#16+]~[D1H1;O,$(N=*)]")
_MAX_TAUTOMERS = 12
# Lengths over the sum of the covalent radii: no double bond is longer, and a longer one is single.
_SINGLE_STRETCH = 0.975
# In degrees: the least angle at an sp carbon, and the least sum of angles at an sp2 carbon.
_STRAIGHT, _FLAT = 155, 345

Bonds = Mapping[tuple[int, int], int]  # orders; 0 where the file leaves one open


class Site(NamedTuple):
    element: str
    position: tuple[float, ...]
    charge: int = 0


def element_of(symbol: str) -> str:
    """The element in any letter case, or an empty string."""
    symbol = "H" if symbol.upper() in ("D", "T") else symbol.capitalize()
    return symbol if symbol in _ELEMENTS else ""


def position_of(cells: Sequence[str]) -> tuple[float, ...]:
    position = tuple(map(float, cells))
    if len(position) != 3 or not all(map(math.isfinite, position)):
        raise ValueError(cells)
    return position


def single_length(first: Site, second: Site) -> float:
    return _TABLE.GetRcovalent(first.element) + _TABLE.GetRcovalent(second.element)


def check_size(atoms: int, remark: str = "") -> None:
    if atoms > 3 * MAX_ATOMS:
        raise BadRecord(f"it has {atoms:,} atoms{remark}, and the limit is {MAX_ATOMS:,}")


def from_orders(sites: Sequence[Site], bonds: Bonds, charge: int | None = None) -> Chem.Mol:
    """For a file that gives bond orders, except in aromatic rings and other delocalised groups.

    `charge` is the whole molecule's, if the file gives it.
    """
    skeleton = _skeleton(sites, bonds)
    stretch = _stretches(sites, bonds)
    if any(site.element == "H" for site in sites):
        for molecule in readings(skeleton, set(), stretch):
            return _with_stereo(with_radicals(molecule, _stated(sites, bonds), charge))
    found = list(islice(readings(skeleton, _may_gain_hydrogens(skeleton), stretch), _MAX_TAUTOMERS))
    if not found:
        raise BadRecord(
            "its aromatic bonds and charges fit no pattern of single and double bonds; "
            "a hydrogen or a charge may be missing"
        )
    for molecule in found:
        _balance_charges(molecule)
        sanitise(molecule)
    # Fewest hydrogens alone would turn a ring such as quinoxalinedione's into a quinone.
    ranks = [_rank(molecule, list(stretch)) for molecule in found]
    best = [molecule for molecule, rank in zip(found, ranks, strict=True) if rank == min(ranks)]
    if len(set(map(Chem.MolToSmiles, best))) > 1:
        add_note(
            best[0],
            "the file does not say which atom has the hydrogen, so the tautomer that best fits "
            "its bond lengths was taken",
        )
    if _has_carbon_hydrogen(best[0]):
        note_lone_hydrogen(best[0])
    return _with_stereo(best[0])


def from_geometry(sites: Sequence[Site], pairs: Sequence[tuple[int, int]]) -> Chem.Mol:
    """For a file with no bond orders, which follow from a full set of hydrogens, if it has one."""
    bonds = {pair: int("H" in (sites[pair[0]].element, sites[pair[1]].element)) for pair in pairs}
    stretch = _stretches(sites, bonds)
    in_space = all(len(set(axis)) > 1 for axis in zip(*(s.position for s in sites), strict=True))
    hydrogens = any(site.element == "H" for site in sites)
    if hydrogens:
        for molecule in readings(_skeleton(sites, bonds), set(), stretch):
            if _fits_its_shape(molecule, stretch) if in_space else _has_carbon_hydrogen(molecule):
                return _with_stereo(with_radicals(molecule, _stated(sites, bonds), None))
    if not stretch or (in_space and min(stretch.values()) > _SINGLE_STRETCH):
        return from_orders(sites, dict.fromkeys(pairs, 1))
    raise BadRecord(
        f"the file has no bond orders, and {'too few' if hydrogens else 'no'} hydrogens to work "
        "them out from; give this molecule as SDF, MOL2 or SMILES"
    )


def _skeleton(sites: Sequence[Site], bonds: Bonds) -> Chem.Mol:
    molecule, conformer = Chem.RWMol(), Chem.Conformer(len(sites))
    bonded = {index for pair in bonds for index in pair}
    for index, (element, position, charge) in enumerate(sites):
        if not charge and index not in bonded:
            halide = element in _HALOGENS and len(sites) == 1
            charge = -1 if halide else _ION_CHARGES.get(element, 0)
        atom = Chem.Atom(element)
        atom.SetFormalCharge(charge)
        conformer.SetAtomPosition(molecule.AddAtom(atom), position)
    for (begin, end), order in bonds.items():
        molecule.AddBond(begin, end, Chem.BondType.values[order] if order else OPEN)
    molecule.AddConformer(conformer)
    Chem.GetSSSR(molecule)
    return molecule.GetMol()


def _stated(sites: Sequence[Site], bonds: Bonds) -> set[int]:
    """The atoms that the file gives a charge or a multiple bond."""
    charged = {index for index, site in enumerate(sites) if site.charge}
    return charged.union(*(pair for pair, order in bonds.items() if order > 1))


def _stretches(sites: Sequence[Site], bonds: Bonds) -> dict[int, float]:
    return {
        index: math.dist(sites[a].position, sites[b].position) / single_length(sites[a], sites[b])
        for index, ((a, b), order) in enumerate(bonds.items())
        if not order
    }


def _may_gain_hydrogens(skeleton: Chem.Mol) -> set[int]:
    """All atoms but the oxygens of a nitro group, and of an acid if polar hydrogens are listed."""
    polar = any(
        atom.GetSymbol() == "H" and any(n.GetSymbol() != "C" for n in atom.GetNeighbors())
        for atom in skeleton.GetAtoms()
    )
    atoms = set(range(skeleton.GetNumAtoms()))
    for centre in skeleton.GetAtoms():
        oxygens = _terminal_oxygens(centre)
        if len(oxygens) > 1 and (polar or centre.GetSymbol() == "N"):
            atoms -= {oxygen.GetIdx() for oxygen in oxygens}
    return atoms


def _terminal_oxygens(centre: Chem.Atom) -> list[Chem.Atom]:
    return [n for n in centre.GetNeighbors() if n.GetSymbol() == "O" and n.GetDegree() == 1]


def _balance_charges(molecule: Chem.Mol) -> None:
    """The end atom of an oxide or an azide balances the charge beside it, and has no hydrogen."""
    molecule.UpdatePropertyCache(strict=False)
    for _, end in molecule.GetSubstructMatches(_UNBALANCED):
        molecule.GetAtomWithIdx(end).SetNumExplicitHs(0)
        molecule.GetAtomWithIdx(end).SetFormalCharge(-1)


def _rank(molecule: Chem.Mol, open_bonds: list[int]) -> tuple[int, int, int]:
    return (
        sum(abs(atom.GetFormalCharge()) for atom in molecule.GetAtoms()),
        -sum(molecule.GetBondWithIdx(index).GetIsAromatic() for index in open_bonds),
        sum(atom.GetNumExplicitHs() for atom in molecule.GetAtoms()),
    )


def _fits_its_shape(molecule: Chem.Mol, stretch: dict[int, float]) -> bool:
    """A multiple bond that is long, or whose carbon is bent, stands in for missing hydrogens."""
    sanitise(molecule)
    for index, ratio in stretch.items():
        bond = molecule.GetBondWithIdx(index)
        at_carbon = "C" in (bond.GetBeginAtom().GetSymbol(), bond.GetEndAtom().GetSymbol())
        if at_carbon and bond.GetBondTypeAsDouble() >= 2 and ratio > _SINGLE_STRETCH:
            return False
    return all(
        _angles_at(atom) > (_STRAIGHT if atom.GetDegree() == 2 else _FLAT)
        for atom in molecule.GetAtoms()
        if atom.GetSymbol() == "C" and atom.GetDegree() in (2, 3)
    )


def _angles_at(atom: Chem.Atom) -> float:
    conformer = atom.GetOwningMol().GetConformer()
    return sum(
        rdMolTransforms.GetAngleDeg(conformer, one.GetIdx(), atom.GetIdx(), other.GetIdx())
        for one, other in combinations(atom.GetNeighbors(), 2)
    )


def _has_carbon_hydrogen(molecule: Chem.Mol) -> bool:
    """Files for docking list only the polar hydrogens."""
    return molecule.HasSubstructMatch(Chem.MolFromSmarts("[#6][#1]"))


def _with_stereo(molecule: Chem.Mol) -> Chem.Mol:
    """A flat drawing gives no centre a hand, and atoms all in one place give no stereo at all."""
    sanitise(molecule)
    with rdBase.BlockLogs():
        Chem.AssignStereochemistryFrom3D(molecule)
    return molecule

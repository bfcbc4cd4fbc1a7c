"""What a PDB atom line says, and which atoms are near enough to be bonded."""

import math
import re

import numpy as np

from gatviz.data.readers.molecules.bond_orders import is_metal
from gatviz.data.readers.molecules.from_geometry import Site, element_of, position_of, single_length
from gatviz.data.readers.molecules.structures import BadRecord

# In ångströms: how far a bond may exceed the covalent radii, and the shortest and longest bonds.
_SLACK, _SHORTEST, _LONGEST = 0.4, 0.6, 2.6
_MAX_NEIGHBOURS = 12


def serial(atom: str) -> str:
    return atom[6:11].strip()


def residue_of(atom: str) -> str:
    return " ".join(atom[17:27].split())


def element_in(atom: str) -> str:
    """Old files have no element column; a one-letter element starts a place later in the name."""
    if stated := element_of(atom[76:78].strip()):
        return stated
    name = atom[12:16]
    if name[:1] in ("H", "C", "N", "O") and name[:2].upper() != "CL":
        return element_of(name.strip()) if name.strip() == atom[17:20].strip() else name[0]
    return element_of(name[:2].strip(" 0123456789")) or element_of(name[:1])


def site_of(atom: str) -> Site:
    if not (element := element_in(atom)):
        raise BadRecord(f"atom {serial(atom)} has no known element")
    try:
        position = position_of([atom[start : start + 8] for start in (30, 38, 46)])
    except ValueError as error:
        raise BadRecord(f"atom {serial(atom)} has no coordinates in columns 31 to 54") from error
    charge = re.fullmatch(r"[+-]\d|\d[+-]", atom[78:80])
    return Site(element, position, int("".join(sorted(charge[0]))) if charge else 0)


def within_reach(sites: list[Site], asked: list[int]) -> list[tuple[int, int]]:
    """The bonds of the asked atoms, by distance. A hydrogen has only its nearest."""
    from scipy.spatial import KDTree

    positions = np.array([site.position for site in sites])
    _, nearest = KDTree(positions).query(
        positions[asked], _MAX_NEIGHBOURS, distance_upper_bound=_LONGEST
    )
    pairs = set()
    for one, others in zip(asked, nearest.tolist(), strict=True):
        found = [k for k in others if k < len(sites) and _in_reach(sites[one], sites[k])]
        for other in found[: 1 if sites[one].element == "H" else None]:
            pairs.add((min(one, other), max(one, other)))
    return sorted(pairs)


def _in_reach(one: Site, other: Site) -> bool:
    if other.element == "H" or is_metal(one.element) or is_metal(other.element):
        return False
    return _SHORTEST < math.dist(one.position, other.position) < single_length(one, other) + _SLACK

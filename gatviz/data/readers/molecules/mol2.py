"""Tripos MOL2 files. RDKit's reader refuses many drugs, such as caffeine, so it is not used."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from rdkit import Chem

from gatviz.data.readers.molecules.from_geometry import (
    Site,
    check_size,
    element_of,
    from_orders,
    position_of,
)
from gatviz.data.readers.molecules.records import Record
from gatviz.data.readers.molecules.structures import BadRecord, add_note

_START = re.compile(r"^[ \t]*@<TRIPOS>MOLECULE.*\n?", re.MULTILINE | re.IGNORECASE)
_HEADING = re.compile(r"^[ \t]*@<TRIPOS>(\w+).*", re.MULTILINE | re.IGNORECASE)
_ORDERS = {"1": 1, "2": 2, "3": 3, "am": 1, "ar": 0}
_UNSATURATED = ("c.2", "c.ar", "c.cat", "s.o", "s.o2", "p.3")
_FORCE_FIELD_TYPES = {"ca", "cd", "ce", "cf", "cm", "cn", "co", "cr", "cs", "cu"}
_FORCE_FIELD_TYPES |= {"ho", "hs", "na", "nb", "nd", "ne", "nh", "no", "os", "pb", "pd"}
_IONISABLE = {"o.co2", "c.cat"}
_DELOCALISED = ("o.co2", "o.2")

Rows = list[list[str]]
Bonds = dict[tuple[int, int], int]


def read_mol2(text: str) -> Iterator[Record]:
    for number, section in enumerate(_START.split(text)[1:], 1):
        name = section.partition("\n")[0].strip()
        yield Record(f"record {number}", partial(_parse, section), name.strip("*"))


def _parse(section: str) -> Chem.Mol:
    header, *parts = _HEADING.split(section)
    tables = {name.upper(): _rows(body) for name, body in zip(parts[::2], parts[1::2], strict=True)}
    atoms, links = tables.get("ATOM", []), tables.get("BOND", [])
    check_size(len(atoms))
    _check_counts(_rows(header.partition("\n")[2]), atoms, links)
    try:
        lone_pairs = {row[0] for row in atoms if row[5].upper() == "LP"}
        atoms = [row for row in atoms if row[0] not in lone_pairs]
        links = [row for row in links if not lone_pairs & set(row[1:3])]
        bonds = _bonds(links, {row[0]: index for index, row in enumerate(atoms)})
        charges = _charges(tables.get("UNITY_ATOM_ATTR", []))
        sites = [_site(row, charges) for row in atoms]
    except (ValueError, IndexError, KeyError) as error:
        raise BadRecord("its atom or bond table is malformed") from error
    kinds = [row[5].lower() for row in atoms]
    bare = all(site.element != "H" for site in sites)
    if bare:  # Only its type then says that an amine is protonated.
        sites = [
            s._replace(charge=1) if k == "n.4" else s for s, k in zip(sites, kinds, strict=True)
        ]
    molecule = from_orders(sites, _with_groups_open(bonds, kinds), _total_charge(atoms))
    if bare and not charges and _IONISABLE & set(kinds):
        add_note(molecule, "acids and amidines were read as neutral, as the file has no hydrogens")
    return molecule


def _rows(table: str) -> Rows:
    return [row for line in table.split("\n") if (row := line.split()) and row[0][0] != "#"]


def _check_counts(header: Rows, atoms: Rows, links: Rows) -> None:
    counts = header[0] if header else []
    for stated, rows, what in zip(counts, (atoms, links), ("atoms", "bonds"), strict=False):
        if stated.isdecimal() and stated.lstrip("0") != str(len(rows)).lstrip("0"):
            raise BadRecord(
                f"it is cut off or damaged: it should have {stated} {what}, and has {len(rows)}"
            )
    if not links and sum(len(row) > 5 and row[5].startswith("C.") for row in atoms) > 1:
        raise BadRecord("it lists no bonds")


def _site(row: list[str], charges: dict[str, int]) -> Site:
    kind = row[5]
    symbol = kind.partition(".")[0]
    if symbol.lower() in ("du", "any", "hal", "het", "hev"):
        raise BadRecord(f"atom {row[0]} is a dummy atom, of type {kind!r}")
    # Force fields call carbons ca or CA, and hydrogens ho or HO, which are not calcium and holmium.
    element = element_of(symbol)
    if not element or (symbol != element and kind.lower() in _FORCE_FIELD_TYPES):
        raise BadRecord(
            f"its atom types, such as {kind!r}, are force-field (GAFF or Amber) types, not SYBYL "
            "types; convert it to SDF"
        )
    return Site(element, position_of(row[2:5]), charges.get(row[0], 0))


def _charges(rows: Rows) -> dict[str, int]:
    """Formal charges: a line with an atom's number comes before that atom's attributes."""
    charges, atom = {}, ""
    for key, *values in rows:
        if key.isdecimal():
            atom = key
        elif key.lower() == "charge":
            charges[atom] = max(-8, min(int(values[0]), 8))
    return charges


def _total_charge(atoms: Rows) -> int | None:
    """The sum of the partial charges, if the file has them and they add up to a whole number."""
    try:
        partial_charges = [float(row[8]) for row in atoms]
        total = round(sum(partial_charges))
    except (IndexError, ValueError, OverflowError):
        return None
    return total if any(partial_charges) and abs(sum(partial_charges) - total) < 0.05 else None


def _bonds(links: Rows, indices: dict[str, int]) -> Bonds:
    bonds = {}
    for number, first, second, kind, *_ in links:
        if kind.lower() == "nc":  # "not connected"
            continue
        if kind.lower() not in _ORDERS:
            raise BadRecord(f"bond {number} has the type {kind!r}, which gives no bond order")
        begin, end = sorted((indices[first], indices[second]))
        if begin == end:
            raise BadRecord(f"bond {number} joins an atom to itself")
        bonds[begin, end] = _ORDERS[kind.lower()]
    return bonds


def _with_groups_open(bonds: Bonds, kinds: list[str]) -> Bonds:
    """Programs write a carboxylate, an amidinium or a nitro group with any orders, even all single
    or all double. Where the orders contradict the atom types, they are worked out again."""
    around = defaultdict(list)
    for pair in bonds:
        for centre, other in (pair, pair[::-1]):
            around[centre].append((other, pair))
    opened = dict(bonds)
    for centre, neighbours in around.items():
        kind, orders = kinds[centre], [bonds[pair] for _, pair in neighbours]
        oxygens = [
            pair
            for other, pair in neighbours
            if kinds[other] in _DELOCALISED and len(around[other]) == 1
        ]
        all_single = set(orders) == {1}
        overfull = kind[:2] == "c." and sum(orders) > 4
        oxidised = kind[:2] == "n." and len(neighbours) > 2
        if kind == "c.cat" and all_single:
            opened.update({pair: 0 for other, pair in neighbours if kinds[other][:2] == "n."})
        elif overfull or oxidised or (all_single and kind in _UNSATURATED):
            opened.update(dict.fromkeys(oxygens, 0))
    return opened

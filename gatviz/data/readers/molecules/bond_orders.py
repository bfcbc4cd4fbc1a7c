"""The bond orders, charges and hydrogens that a MOL2 or PDB file leaves open.

Each atom takes one of its element's valences, each open bond an order, and the two must add up.
That is a small integer program, whose cheapest answer has the fewest charges and added hydrogens.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rdkit import Chem

OPEN = Chem.BondType.UNSPECIFIED
# For each element, (valence, charge, cost). A cost only ranks the ways to read the same atoms.
_HALOGEN = ((1, 0, 0), (0, -1, 6), (3, 0, 1), (5, 0, 1), (7, 0, 1))
_CHALCOGEN = ((2, 0, 0), (4, 0, 2), (6, 0, 2), (1, -1, 6), (3, 1, 7))
_PNICTOGEN = ((3, 0, 0), (5, 0, 1), (4, 1, 5), (6, -1, 12))
VALENCES = {
    "H": ((1, 0, 0),),
    "B": ((3, 0, 0), (4, -1, 6)),
    "C": ((4, 0, 0), (3, -1, 20), (3, 1, 20)),
    "N": ((3, 0, 0), (4, 1, 5), (2, -1, 7)),
    "O": ((2, 0, 0), (1, -1, 6), (3, 1, 12)),
    "F": _HALOGEN[:2],
    "Si": ((4, 0, 0), (6, -2, 6)),
    **dict.fromkeys(("Cl", "Br", "I"), _HALOGEN),
    **dict.fromkeys(("S", "Se", "Te"), _CHALCOGEN),
    **dict.fromkeys(("P", "As"), _PNICTOGEN),
}
_HYDROGEN_COST = 2
_OXIDE_DISCOUNT = 2  # An N-oxide's two charges are likelier than two elsewhere.
_MAX_NODES = 1000


class State(NamedTuple):
    atom: int
    extra: int  # what its open bonds have beyond single bonds
    charge: int
    hydrogens: int  # those that the file does not list
    cost: float


def is_metal(element: str) -> bool:
    return element not in VALENCES


def readings(
    skeleton: Chem.Mol, unlisted: set[int], stretch: dict[int, float]
) -> Iterator[Chem.Mol]:
    """Every way to complete the skeleton that puts its hydrogens elsewhere, cheapest first.

    Only the atoms in `unlisted` may gain hydrogens. `stretch` gives each open bond's length over
    that of a single bond, and breaks ties: the shorter bonds become the double ones.
    """
    choices = [_states(atom, atom.GetIdx() in unlisted) for atom in skeleton.GetAtoms()]
    if not all(choices):
        return
    bonds = map(skeleton.GetBondWithIdx, stretch)
    ends = {bond.GetIdx(): (bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds}
    linked = {atom for pair in ends.values() for atom in pair}
    settled = [min(c, key=lambda state: state.cost) for c in choices if c[0].atom not in linked]
    states = [state for atom in sorted(linked) for state in choices[atom]]
    for chosen, extras in _solutions(states, ends, stretch) if ends else [([], {})]:
        yield _completed(skeleton, settled + chosen, extras)


def _states(atom: Chem.Atom, unlisted: bool) -> list[State]:
    index, symbol, stated = atom.GetIdx(), atom.GetSymbol(), atom.GetFormalCharge()
    orders = [bond.GetBondTypeAsDouble() for bond in atom.GetBonds()]
    used, open_bonds = int(sum(order or 1 for order in orders)), orders.count(0)
    # An open bond says that its carbon has a double bond, however many hydrogens might fit.
    unsaturated = symbol == "C" and unlisted and open_bonds and max(orders) < 2 and not stated
    # Two double bonds, or a triple one, make an atom straight, which a small ring cannot hold.
    bent = symbol in ("C", "N") and any(map(atom.IsInRingSize, range(3, 8)))
    most = max(1 - (used - len(orders)), 0) if bent else 2 * open_bonds
    valences = list(VALENCES.get(symbol, ()))
    if valences and any(is_metal(other.GetSymbol()) for other in atom.GetNeighbors()):
        valences.append((valences[0][0] + 1, 0, 1))  # Sanitising makes the extra bond dative.
    discount = _OXIDE_DISCOUNT * _in_n_oxide(atom)
    states = []
    for valence, charge, cost in valences:
        isocyanide = len(orders) == 1 and charge < 0
        if charge != stated and (stated or (symbol == "C" and not isocyanide)):
            continue
        for extra in range(min(most, 2 * open_bonds, valence - used) + 1):
            hydrogens = valence - used - extra
            if hydrogens and (not unlisted or charge != stated):
                continue
            if unsaturated and extra != 1:
                continue
            total = cost + _HYDROGEN_COST * hydrogens - discount * abs(charge)
            states.append(State(index, extra, charge, hydrogens, total))
    if not states and (is_metal(symbol) or used > VALENCES[symbol][0][0]):
        return [State(index, 0, stated, 0, 0)]  # A metal, or a fault that sanitising will name.
    return states


def _in_n_oxide(atom: Chem.Atom) -> bool:
    return any(
        (one.GetSymbol(), other.GetSymbol(), other.GetDegree()) == ("N", "O", 1)
        for neighbour in atom.GetNeighbors()
        for one, other in ((atom, neighbour), (neighbour, atom))
    )


def _solutions(
    states: list[State], ends: dict[int, tuple[int, int]], stretch: dict[int, float]
) -> Iterator[tuple[list[State], dict[int, int]]]:
    from scipy.optimize import Bounds, LinearConstraint, milp

    rows = {atom: row for row, atom in enumerate(dict.fromkeys(state.atom for state in states))}
    one_state, balance = np.zeros((2, len(rows), len(states) + len(ends)))
    for column, state in enumerate(states):
        one_state[rows[state.atom], column] = 1
        balance[rows[state.atom], column] = state.extra
    for column, (begin, end) in enumerate(ends.values(), len(states)):
        balance[[rows[begin], rows[end]], column] = -1
    constraints = [LinearConstraint(one_state, 1, 1), LinearConstraint(balance, 0, 0)]
    costs = [state.cost for state in states] + [stretch[bond] - 1 for bond in ends]
    # An atom's hydrogens are in doubt if its states differ in them.
    counts = {(state.atom, state.hydrogens) for state in states}
    doubtful = [
        (state.atom, state.hydrogens + 1) in counts or (state.atom, state.hydrogens - 1) in counts
        for state in states
    ]
    options = {"node_limit": _MAX_NODES, "mip_rel_gap": 0}
    while True:
        found = milp(
            costs, constraints=constraints, integrality=1, bounds=Bounds(0, 2), options=options
        )
        if not found.success:
            return
        taken, extras = np.split(found.x.round().astype(int), [len(states)])
        yield [states[k] for k in taken.nonzero()[0]], dict(zip(ends, extras.tolist(), strict=True))
        same = np.pad(taken * doubtful, (0, len(ends)))
        if not same.any():
            return
        constraints.append(LinearConstraint(same, ub=same.sum() - 1))


def _completed(skeleton: Chem.Mol, states: list[State], extras: dict[int, int]) -> Chem.Mol:
    molecule = Chem.Mol(skeleton)
    for index, extra in extras.items():
        molecule.GetBondWithIdx(index).SetBondType(Chem.BondType.values[1 + extra])
    for state in states:
        atom = molecule.GetAtomWithIdx(state.atom)
        atom.SetFormalCharge(state.charge)
        atom.SetNumExplicitHs(state.hydrogens)
        atom.SetNoImplicit(True)
    return molecule

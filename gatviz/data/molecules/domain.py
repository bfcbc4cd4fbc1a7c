"""Graphs that are molecules. One Mol serves both the graph and the picture."""

import re
from collections.abc import Hashable, Sequence
from functools import cache

import numpy as np
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula
from rdkit.Chem.Scaffolds import MurckoScaffold

from gatviz.core.config import Card
from gatviz.core.levels import GRAPH, Level
from gatviz.core.tasks import Task
from gatviz.data.dataset import Dataset
from gatviz.data.domain import Domain
from gatviz.data.molecules.atom_features import BOND_NAMES, COMPUTED_WIDTH, ELEMENT_NAMES

# Past this multiple of the largest training molecule, a molecule is called far larger.
FAR_LARGER = 1.25
_pattern = cache(Chem.MolFromSmarts)


class Molecules(Domain):
    node_noun, edge_noun, graph_noun, kind_noun = "atom", "bond", "molecule", "element"
    drawn_whole, row_level = True, GRAPH
    takes_node_table, has_edge_types = False, True
    split_names = ("random", "scaffold")
    default_recipe, general_recipes, default_benchmark = "molecule", (), "esol"

    @property
    def has_names(self) -> bool:
        return True

    @property
    def row_names(self) -> Sequence[str]:
        return self.graph_names

    def node_name(self, graph: int, within: int, overall: int) -> str:
        return f"{self.molecules[graph].GetAtomWithIdx(within).GetSymbol()}{within}"

    def kinds(self, data: Dataset, nodes: np.ndarray) -> np.ndarray:
        ptr = data.graph.ptr.numpy()
        distinct, places = np.unique(nodes, return_inverse=True)
        graphs = np.searchsorted(ptr, distinct, "right") - 1
        # A saved record holds only some of the molecules.
        symbols = [
            (molecule := self.molecules[graph]) and molecule.GetAtomWithIdx(atom).GetSymbol()
            for graph, atom in zip(graphs.tolist(), (distinct - ptr[graphs]).tolist(), strict=True)
        ]
        return np.array([s if s in ELEMENT_NAMES else "other" for s in symbols], object)[places]

    def bond_kind(self, graph: int, one: int, other: int) -> str:
        if one == other:
            return "self"
        bond = self.molecules[graph].GetBondBetweenAtoms(one, other)
        if bond is None:
            return "no bond"
        return name if (name := bond.GetBondType().name.lower()) in BOND_NAMES else "other"

    def kind_order(self, task: Task) -> tuple[str, ...]:
        return ()

    def identity(self, graph: int, nodes: range) -> tuple[str, ...]:
        return (Chem.MolToSmiles(self.molecules[graph]),)

    def split_key(self, split: str, graph: int) -> Hashable:
        """The features ignore stereochemistry, so a model cannot tell stereoisomers apart."""
        molecule = self.molecules[graph]
        if split == "scaffold":
            return str(MurckoScaffold.MurckoScaffoldSmiles(mol=molecule, includeChirality=False))
        return str(Chem.MolToSmiles(molecule, isomericSmiles=False))

    def withheld_features(self, level: Level) -> int:
        """Atoms' targets are computed properties, which are also among their features."""
        return 0 if level.pooled else COMPUTED_WIDTH

    def seen(self, graphs: Sequence[int]) -> tuple[list[str], int]:
        molecules = [self.molecules[graph] for graph in graphs]
        elements = {element for molecule in molecules for element in _elements(molecule)}
        return sorted(elements), max(molecule.GetNumAtoms() for molecule in molecules)

    def novelty(self, graph: int, card: Card | None) -> str:
        if card is None or not card.elements:
            return ""
        molecule, reasons = self.molecules[graph], []
        if unseen := sorted(_elements(molecule) - set(card.elements)):
            reasons.append(f"no training molecule has {' or '.join(unseen)}")
        if (atoms := molecule.GetNumAtoms()) > FAR_LARGER * card.most_atoms:
            reasons.append(
                f"it has {atoms} atoms, and the largest in training had {card.most_atoms}"
            )
        return "; ".join(reasons)

    def matching_nodes(self, graph: int, pattern: str) -> set[int]:
        """`pattern` is SMARTS."""
        matches = self.molecules[graph].GetSubstructMatches(_pattern(pattern)) if pattern else ()
        return {atom for match in matches for atom in match}


def _elements(molecule: Chem.Mol) -> set[str]:
    # The formula is far quicker than a walk over the atoms.
    return set(re.findall(r"[A-Z][a-z]?|\*", CalcMolFormula(molecule))) - {"H"}

"""RDKit molecules as a `Dataset`. One Mol serves both the graph and the picture."""

from collections.abc import Iterable, Sequence

from rdkit import Chem
from rdkit.Chem.Scaffolds import MurckoScaffold

from gatviz.data import atom_features
from gatviz.data.dataset import Dataset, schema_of
from gatviz.data.readers.structures import parse_smiles, tidy


def molecule_dataset(name: str, molecules: Sequence[Chem.Mol], names: Sequence[str]) -> Dataset:
    graph = atom_features.molecule_graph(molecules)
    schema = schema_of(atom_features.NAME, graph, atom_features.VERSION)
    return Dataset(name, graph, schema, graph_names=tuple(names), molecules=tuple(molecules))


def benchmark_molecules(name: str, smiles: Iterable[str]) -> Dataset:
    texts = [str(text) for text in smiles]
    return molecule_dataset(name, [tidy(parse_smiles(text))[0] for text in texts], texts)


def identity(molecule: Chem.Mol) -> str:
    """Equal for molecules that a model cannot tell apart; the features ignore stereochemistry."""
    return Chem.MolToSmiles(molecule, isomericSmiles=False)


def scaffold(molecule: Chem.Mol) -> str:
    return MurckoScaffold.MurckoScaffoldSmiles(mol=molecule, includeChirality=False)

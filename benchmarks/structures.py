"""Write drugs with Open Babel in each format, read them back, and count what changed.

    pip install --target ../babel openbabel-wheel  # gatviz does not depend on it
    PYTHONPATH=../babel python -m benchmarks.structures BBBP.csv Lipophilicity.csv [--seed N]

The tables need a column headed `smiles`. "tautomer" counts molecules whose standard InChI is right
but whose mobile hydrogen sits elsewhere, which a file without hydrogens may leave open.
"""

import argparse
import importlib
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial

import pandas as pd
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers

from gatviz.data.readers.molecules.mol2 import read_mol2
from gatviz.data.readers.molecules.pdb import read_pdb
from gatviz.data.readers.molecules.records import Record
from gatviz.data.readers.molecules.sdf import read_blocks
from gatviz.data.readers.molecules.structures import BadRecord, parse_structure, tidy

OUTCOMES = ("same", "tautomer", "skipped", "other")
MAX_HEAVY_ATOMS = 60
Reader = Callable[[str], Iterable[Record]]


def _read_pdb(text: str) -> Iterable[Record]:
    return read_pdb(text).records


def _read_without_links(text: str) -> Iterable[Record]:
    return _read_pdb("\n".join(line for line in text.split("\n") if line[:6] != "CONECT"))


def _read_inchi(text: str) -> Iterable[Record]:
    return [Record("line 1", partial(parse_structure, text.strip()))]


# Open Babel's name for the format, its options, and our reader.
FORMATS: dict[str, tuple[str, dict[str, None], Reader]] = {
    "MOL2": ("mol2", {}, read_mol2),
    "PDB": ("pdb", {}, _read_pdb),
    "PDB, no CONECT": ("pdb", {}, _read_without_links),
    "SDF V2000": ("sdf", {}, read_blocks),
    "SDF V3000": ("sdf", {"3": None}, read_blocks),
    "InChI": ("inchi", {"w": None}, _read_inchi),
}


def embedded(smiles: Iterable[str]) -> Iterator[Chem.Mol]:
    """Each drug in 3D, without its counter-ions, and with the stereo of that conformer."""
    for text in smiles:
        drug = Chem.MolFromSmiles(max(text.split("."), key=len))
        if drug is None or drug.GetNumAtoms() > MAX_HEAVY_ATOMS:
            continue
        drug = Chem.AddHs(drug)
        if rdDistGeom.EmbedMolecule(drug, maxAttempts=5, randomSeed=1) == 0:
            rdForceFieldHelpers.MMFFOptimizeMolecule(drug)
            Chem.AssignStereochemistryFrom3D(drug)
            yield drug


def written(drug: Chem.Mol, form: str, hydrogens: bool) -> str:
    pybel = importlib.import_module("openbabel.pybel")
    pybel.ob.obErrorLog.StopLogging()
    molecule = pybel.readstring("mol", Chem.MolToMolBlock(drug))
    if not hydrogens:
        molecule.removeh()
    name, options, _ = FORMATS[form]
    return molecule.write(name, opt=options)


def outcome(drug: Chem.Mol, records: Iterable[Record]) -> tuple[str, str]:
    """One of OUTCOMES, and what was read or why it was not."""
    try:
        parts = [tidy(record.parse())[0] for record in records]
    except BadRecord as cause:
        return "skipped", str(cause)
    smiles = ".".join(map(Chem.MolToSmiles, parts))
    pair = Chem.MolToSmiles(Chem.RemoveAllHs(drug)), smiles
    # InChI, unlike SMILES, is the same for the resonance forms of an ion.
    for verdict, options in (("same", "-FixedH"), ("tautomer", "")):
        if len({Chem.MolToInchi(Chem.MolFromSmiles(text), options) for text in pair}) == 1:
            return verdict, smiles
    return "other", smiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--show", nargs="*", choices=OUTCOMES, default=["other"])
    arguments = parser.parse_args()
    rdBase.DisableLog("rdApp.*")
    smiles = sorted({text for path in arguments.tables for text in pd.read_csv(path)["smiles"]})
    drugs = list(embedded(random.Random(arguments.seed).sample(smiles, arguments.count)))
    rows = {}
    for form, (_, _, read) in FORMATS.items():
        for hydrogens in (True, False):
            label = f"{form}, {'with' if hydrogens else 'without'} hydrogens"
            counts: Counter[str] = Counter()
            for drug in drugs:
                verdict, found = outcome(drug, read(written(drug, form, hydrogens)))
                counts[verdict] += 1
                if verdict in arguments.show:
                    print(f"{label}: {Chem.MolToSmiles(Chem.RemoveAllHs(drug))} -> {found}")
            rows[label] = [counts[verdict] for verdict in OUTCOMES]
    print(pd.DataFrame.from_dict(rows, orient="index", columns=OUTCOMES))


if __name__ == "__main__":
    main()

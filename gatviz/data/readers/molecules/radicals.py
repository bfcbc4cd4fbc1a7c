"""MOL2 and PDB cannot state a radical, so an atom that is one bond short seems to be an ion."""

from collections.abc import Collection

from rdkit import Chem

from gatviz.data.readers.molecules.structures import add_note, sanitise

# A nitroxide such as TEMPO, as the anion or the cation that its bonds alone make it.
_NITROXIDE = Chem.MolFromSmarts("[OX1;-,$(O=[N+])]~[NX3;!$(N=[#6]);!$(N[#6]=O)](-[#6])-[#6]")
# Anions other than those of acids, oxides, azides, amides and aromatic nitrogens.
_ODD_ANION = Chem.MolFromSmarts("[O,S,N;-;!$(*~[+]);!$(*-[C,S,P]=[O,S,N]);!$(*~[!#1;!#6;!#7])]")
_ADVICE = "a radical needs SDF or SMILES"


def with_radicals(molecule: Chem.Mol, stated: Collection[int], total: int | None) -> Chem.Mol:
    """For a file with every hydrogen. `stated` are the atoms whose charge or bonds it fixes, and
    `total` is the molecule's charge, if it gives one."""
    sanitise(molecule)
    if Chem.GetFormalCharge(molecule) == total:
        return molecule
    for oxygen, nitrogen, *_ in molecule.GetSubstructMatches(_NITROXIDE):
        if oxygen not in stated and nitrogen not in stated:
            molecule.GetBondBetweenAtoms(oxygen, nitrogen).SetBondType(Chem.BondType.SINGLE)
            molecule.GetAtomWithIdx(nitrogen).SetFormalCharge(0)
            _unpair(molecule, oxygen, "its N–O group has no hydrogen and no stated charge")
    odd = [atom for (atom,) in molecule.GetSubstructMatches(_ODD_ANION) if atom not in stated]
    charge = Chem.GetFormalCharge(molecule)
    if odd and charge + len(odd) == total:
        for atom in odd:
            _unpair(molecule, atom, f"the file's charges add up to {total}")
    elif odd and charge < 0 and charge != total:
        add_note(molecule, f"an atom that is one bond short was read as an anion ({_ADVICE})")
    return molecule


def note_lone_hydrogen(molecule: Chem.Mol) -> None:
    """A file that lists all of carbon's hydrogens but one may hold a radical."""
    gained = sum(atom.GetNumExplicitHs() for atom in molecule.GetAtoms())
    if gained == 1:
        add_note(molecule, f"an atom that is one bond short was given a hydrogen ({_ADVICE})")


def _unpair(molecule: Chem.Mol, index: int, reason: str) -> None:
    atom = molecule.GetAtomWithIdx(index)
    atom.SetFormalCharge(0)
    atom.SetNumRadicalElectrons(1)
    add_note(molecule, f"{reason}, so it was read as a radical")

"""MOL2, PDB, SD and InChI records, written from known SMILES, come back as the same molecule."""

import random
from functools import cache

import pytest
from rdkit import Chem
from rdkit.Chem import AllChem

from gatviz.data.readers.molecules.mol2 import read_mol2
from gatviz.data.readers.molecules.pdb import read_pdb
from gatviz.data.readers.molecules.sdf import read_blocks
from gatviz.data.readers.molecules.structures import (
    BadRecord,
    identifier_kind,
    parse_structure,
    tidy,
)

MALEIC, ALANINE = r"OC(=O)/C=C\C(=O)O", "C[C@H](N)C(=O)O"
ASPIRIN, PHENOL = "CC(=O)Oc1ccccc1C(=O)O", "Oc1ccccc1"
DRUGS = [
    MALEIC,
    ALANINE,
    ASPIRIN,
    "OC(=O)/C=C/C(=O)O",
    "C[C@@H]([NH3+])C(=O)[O-]",
    "Cn1c(=O)c2c(ncn2C)n(C)c1=O",
    "Cc1ncc([N+](=O)[O-])n1CCO",
    "NC(=[NH2+])c1ccccc1",
    "[O-][n+]1ccccc1",
    "Nc1ccc(cc1)S(N)(=O)=O",
    "COP(=O)(OC)OC",
    "Cn1cnnn1",
    "O=c1[nH]c2ccccc2[nH]c1=O",
    "CC#N",
    "Nc1ccnc(N)[n+]1[O-]",
    "Cc1nnn[n-]1",
]


@cache
def in_space(smiles, hydrogens=True):
    molecule = Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMolecule(molecule, randomSeed=1)
    AllChem.MMFFOptimizeMolecule(molecule)
    molecule = molecule if hydrogens else Chem.RemoveHs(molecule)
    order = random.Random(0).sample(range(molecule.GetNumAtoms()), molecule.GetNumAtoms())
    return Chem.RenumberAtoms(molecule, order)


def as_mol2(molecule, types=None, orders=None):
    """With `types`, the file states no charges, as most programs write it."""
    lines = ["@<TRIPOS>MOLECULE", "name", f"{molecule.GetNumAtoms()} {molecule.GetNumBonds()}"]
    lines.append("@<TRIPOS>ATOM")
    for atom, (x, y, z) in zip(
        molecule.GetAtoms(), molecule.GetConformer().GetPositions(), strict=True
    ):
        kind = (types or {}).get(atom.GetSymbol(), atom.GetSymbol())
        lines.append(f"{atom.GetIdx() + 1} X {x:.4f} {y:.4f} {z:.4f} {kind}")
    lines.append("@<TRIPOS>UNITY_ATOM_ATTR")
    for atom in molecule.GetAtoms():
        if atom.GetFormalCharge() and not types:
            lines += [f"{atom.GetIdx() + 1} 1", f"charge {atom.GetFormalCharge()}"]
    lines.append("@<TRIPOS>BOND")
    for bond in molecule.GetBonds():
        order = "ar" if bond.GetIsAromatic() else int(bond.GetBondTypeAsDouble())
        if orders and "O" in (bond.GetBeginAtom().GetSymbol(), bond.GetEndAtom().GetSymbol()):
            order = orders
        lines.append(f"1 {bond.GetBeginAtomIdx() + 1} {bond.GetEndAtomIdx() + 1} {order}")
    return "\n".join(lines)


def lines_of(molecule, kind):
    lines = Chem.MolToPDBBlock(molecule).splitlines(keepends=True)
    return "".join(line for line in lines if line.startswith(kind))


def read(records):
    return [Chem.MolToSmiles(tidy(record.parse())[0]) for record in records]


def canonical(*smiles):
    return [Chem.CanonSmiles(text) for text in smiles]


ROUND_TRIPS = {
    "mol2": lambda molecule: read_mol2(as_mol2(molecule)),
    "pdb": lambda molecule: read_pdb(Chem.MolToPDBBlock(molecule)).records,
    "v2000": lambda molecule: read_blocks(Chem.MolToMolBlock(molecule)),
    "v3000": lambda molecule: read_blocks(Chem.MolToV3KMolBlock(molecule)),
}


@pytest.mark.parametrize("hydrogens", [True, False])
@pytest.mark.parametrize("form", ROUND_TRIPS)
def test_drugs_come_back_the_same(form, hydrogens):
    for smiles in DRUGS:
        assert read(ROUND_TRIPS[form](in_space(smiles, hydrogens))) == canonical(smiles)


TEMPO = "CC1(C)CCCC(C)(C)N1[O]"


def test_a_nitroxide_stays_a_radical_and_its_ions_stay_ions():
    for smiles in (TEMPO, "CC1(C)CCCC(C)(C)[N+]1=O", "CC1(C)CCCC(C)(C)N1[O-]"):
        for form in ("mol2", "pdb"):
            assert read(ROUND_TRIPS[form](in_space(smiles))) == canonical(smiles)
    assert read(read_pdb(lines_of(in_space(TEMPO), "HETATM")).records) == canonical(TEMPO)


@pytest.mark.parametrize(
    ("total", "smiles", "note"),
    [(0, "[O]c1ccccc1", "radical"), (-1, "[O-]c1ccccc1", ""), (0.5, "[O-]c1ccccc1", "anion")],
)
def test_partial_charges_tell_a_radical_from_an_anion(total, smiles, note):
    lines = as_mol2(in_space("[O]c1ccccc1")).split("\n")
    charges = [0.25, total - 0.25] + [0] * 10
    lines[4:16] = [f"{line} 1 UNL {q}" for line, q in zip(lines[4:16], charges, strict=True)]
    molecule, said = tidy(next(read_mol2("\n".join(lines))).parse())
    assert [Chem.MolToSmiles(molecule)] == canonical(smiles)
    assert note in said if note else said is None


def test_a_carbon_that_is_given_a_hydrogen_is_noted():
    assert "radical" in tidy(next(read_mol2(as_mol2(in_space("C[C](C)C")))).parse())[1]


def test_a_bound_that_looks_like_a_heading_is_a_value():
    block = Chem.MolToMolBlock(Chem.MolFromSmiles("CCO")) + "> <a>\n> 5 <x>\n\n> 7 <b>\n1\n\n$$$$"
    assert next(read_blocks(block)).fields == {"a": "> 5 <x>", "b": "1"}


def test_hydrogens_alone_give_the_orders_and_charges():
    for smiles in DRUGS:
        atoms = "\n".join(line[:78] for line in lines_of(in_space(smiles), "HETATM").split("\n"))
        assert read(read_pdb(atoms).records) == canonical(smiles)


@pytest.mark.parametrize("form", ROUND_TRIPS)
def test_flat_and_zero_coordinates_invent_no_stereo(form):
    flat = Chem.MolFromSmiles("CC(N)C(=O)O")
    AllChem.Compute2DCoords(flat)
    assert read(ROUND_TRIPS[form](flat)) == canonical("CC(N)C(=O)O")
    zero = Chem.MolFromSmiles("CC=CC(N)O")
    zero.AddConformer(Chem.Conformer(zero.GetNumAtoms()))
    assert read(ROUND_TRIPS[form](zero)) == canonical("CC=CC(N)O")


@pytest.mark.parametrize("orders", ["1", "2", "ar"])
@pytest.mark.parametrize(
    ("smiles", "types"),
    [("CC(=O)[O-]", {"C": "C.2", "O": "O.co2"}), ("C[N+](=O)[O-]", {"N": "N.pl3", "O": "O.2"})],
)
def test_delocalised_groups_in_any_dialect(smiles, types, orders):
    assert read(read_mol2(as_mol2(in_space(smiles), types, orders))) == canonical(smiles)


def test_an_open_tautomer_is_noted():
    (record,) = read_mol2(as_mol2(in_space("Cc1nnn[nH]1", hydrogens=False)))
    molecule, note = tidy(record.parse())
    assert Chem.MolToInchi(molecule) == Chem.MolToInchi(Chem.MolFromSmiles("Cc1nnn[nH]1"))
    assert "tautomer" in note


def test_a_cut_off_mol2_is_not_a_smaller_molecule():
    with pytest.raises(BadRecord, match="cut off"):
        read(read_mol2(as_mol2(in_space(PHENOL, hydrogens=False)).rpartition("\n")[0]))


def test_without_hydrogens_or_orders_only_a_clearly_saturated_ligand_is_read():
    glycerol = lines_of(in_space("OCC(O)CO", hydrogens=False), "HETATM")
    assert read(read_pdb(glycerol).records) == canonical("OCC(O)CO")
    for smiles in DRUGS:
        with pytest.raises(BadRecord, match="no bond orders"):
            read(read_pdb(lines_of(in_space(smiles, hydrogens=False), "HETATM")).records)


@pytest.mark.parametrize(
    "layout", ["MODEL\n{}{}ENDMDL\n", "MODEL\n{}ENDMDL\n{}", "COMPND\n{}{}END\n"]
)
def test_each_model_keeps_its_own_bonds(layout):
    molecules = [in_space(smiles, hydrogens=False) for smiles in (ASPIRIN, MALEIC, PHENOL)]
    text = "".join(layout.format(lines_of(m, "HETATM"), lines_of(m, "CONECT")) for m in molecules)
    assert read(read_pdb(text).records) == canonical(ASPIRIN, MALEIC, PHENOL)


def test_bonds_after_the_last_model_hold_for_all():
    phenol = in_space(PHENOL, hydrogens=False)
    text = f"MODEL\n{lines_of(phenol, 'HETATM')}ENDMDL\n" * 3 + lines_of(phenol, "CONECT")
    assert read(read_pdb(text).records) == canonical(PHENOL) * 3


def test_alternate_locations_are_one_molecule():
    atoms = lines_of(in_space(PHENOL), "HETATM").splitlines()
    text = "\n".join(atom[:16] + place + atom[17:] for atom in atoms for place in "AB")
    (record,) = read_pdb(text).records
    assert read([record]) == canonical(PHENOL)
    assert "alternate locations" in record.note


def test_bonded_residues_are_one_molecule_and_a_piece_of_protein_is_none():
    aspirin = in_space(ASPIRIN)
    atoms = lines_of(aspirin, "HETATM").splitlines(keepends=True)
    split = "".join(atoms[:9]) + "".join(atoms[9:]).replace("UNL", "XYZ")
    assert read(read_pdb(split + lines_of(aspirin, "CONECT")).records) == canonical(ASPIRIN)
    peptide = Chem.AddHs(Chem.MolFromSequence("AM"), addResidueInfo=True)
    AllChem.EmbedMolecule(peptide, randomSeed=1)
    atoms = lines_of(Chem.RemoveHs(peptide), "ATOM").splitlines(keepends=True)
    assert read(read_pdb("".join(atoms)).records) == [Chem.MolToSmiles(Chem.RemoveHs(peptide))]
    modified = "".join(f"HETATM{atom[6:]}" if "MET" in atom else atom for atom in atoms)
    with pytest.raises(BadRecord, match="bonded to ALA"):
        read(read_pdb(modified).records)


@pytest.mark.parametrize("gap", ["\n", ""])
def test_an_sd_value_may_start_like_a_heading(gap):
    fields = {"IC50": ">10000", "Ki": "> 5", "blank": "", "Kd": "<1"}
    data = "".join(f">  <{name}>\n{value}\n{gap}" for name, value in fields.items())
    (record,) = read_blocks(Chem.MolToMolBlock(in_space(PHENOL)) + data + "$$$$\n")
    assert record.fields == fields


@pytest.mark.parametrize("smiles", [r"CC(=O)NC(=O)/C=C\C", "CC(=O)NCC(O)=C", "CC(=O)NC(=O)CC=CC"])
def test_only_an_inchis_mobile_hydrogens_move(smiles):
    molecule = parse_structure(Chem.MolToInchi(Chem.MolFromSmiles(smiles)))
    assert [Chem.MolToSmiles(molecule)] == canonical(smiles)


@pytest.mark.parametrize(
    ("text", "kind"), [("BSYNRYMUTXBXSQ-UHFFFAOYSA-N", "an InChIKey"), ("50-78-2", "a CAS number")]
)
def test_an_identifier_is_refused_as_what_it_is(text, kind):
    assert (identifier_kind(text), identifier_kind("CCO")) == (kind, "")
    with pytest.raises(BadRecord, match=f"{kind}.* no structure"):
        parse_structure(text)


def test_polar_hydrogens_alone_never_make_triple_bonds():
    for smiles in ("Oc1ccc(O)cc1", "O=c1[nH]c2ccccc2[nH]c1=O", "O/C=C/O"):
        full = in_space(smiles)
        polar = Chem.DeleteSubstructs(full, Chem.MolFromSmarts("[#1;$(*[#6])]"))
        assert read(read_mol2(as_mol2(polar))) == canonical(smiles)
        with pytest.raises(BadRecord, match="too few hydrogens"):
            read(read_pdb(lines_of(polar, "HETATM")).records)


def test_a_hashed_bond_as_open_babel_writes_it_in_v3000():
    blocks = [Chem.MolToV3KMolBlock(Chem.MolFromSmiles(s)) for s in (ALANINE, "C[C@@H](N)C(=O)O")]
    text = "$$$$\n".join(blocks).replace("CFG=3", "CFG=6")
    assert "CFG=6" in text
    assert read(read_blocks(text)) == canonical(ALANINE, "C[C@@H](N)C(=O)O")

"""Parsing one structure, and saying why when that fails."""

import re

from rdkit import Chem, rdBase

MAX_ATOMS = 1000
# RDKit's parsers slow down on very long input, so it is refused before they see it.
MAX_SMILES_LENGTH = 20 * MAX_ATOMS
_NOTE = "_note"
_IDENTIFIERS = {
    "an InChIKey": re.compile(r"(InChIKey=)?[A-Z]{14}-[A-Z]{8}[SN]A-[A-Z]"),
    "a CAS number": re.compile(r"(CAS[-:# ]*(RN|No\.?)?[: ]*)?\d{2,7}-\d\d-\d", re.IGNORECASE),
}


class BadRecord(Exception):
    """The cause for which one record cannot be used."""


def identifier_kind(text: str) -> str:
    """What the text is, such as "an InChIKey", if it only names a molecule; otherwise empty."""
    return next((kind for kind, form in _IDENTIFIERS.items() if form.fullmatch(text.strip())), "")


def parse_structure(text: str) -> Chem.Mol:
    return parse_inchi(text) if text.startswith("InChI=") else parse_smiles(text)


def parse_inchi(text: str) -> Chem.Mol:
    with rdBase.BlockLogs():
        molecule = Chem.MolFromInchi(text) if len(text) <= MAX_SMILES_LENGTH else None
        if molecule is None:
            raise BadRecord("it is not a valid InChI")
        return molecule if "(H" not in text or "/f" in text else _usual_tautomer(molecule)


def _usual_tautomer(molecule: Chem.Mol) -> Chem.Mol:
    """InChI leaves open where mobile hydrogens sit, and RDKit reads amides as imidic acids.

    Only those hydrogens may move: a tautomer with another InChI is another molecule.
    """
    from rdkit.Chem.MolStandardize import rdMolStandardize

    settings = rdMolStandardize.CleanupParameters()
    settings.maxTautomers = 200
    settings.tautomerRemoveSp3Stereo = settings.tautomerRemoveBondStereo = False
    enumerator = rdMolStandardize.TautomerEnumerator(settings)
    inchi = Chem.MolToInchi(molecule)
    carbonyl, imine, amide = map(Chem.MolFromSmarts, ("[#6]=O", "c=N", "[#7;!H0][#6]=[O,S]"))

    def usualness(form: Chem.Mol) -> tuple[int, ...]:
        # RDKit's score alone prefers an oxime to a hydroxamic acid, and an imine to an aminoazine.
        counts = [len(form.GetSubstructMatches(group)) for group in (carbonyl, imine, amide)]
        return counts[0], -counts[1], enumerator.ScoreTautomer(form), counts[2]

    ranked = sorted(enumerator.Enumerate(molecule), key=usualness, reverse=True)
    return next((form for form in ranked if Chem.MolToInchi(form) == inchi), molecule)


def parse_smiles(text: str) -> Chem.Mol:
    """Parse exactly one SMILES or CXSMILES. RDKit alone would stop at a space and say nothing."""
    if len(text) > MAX_SMILES_LENGTH:
        raise BadRecord(f"it is far longer than a molecule of {MAX_ATOMS:,} atoms, the limit")
    if kind := identifier_kind(text):
        raise BadRecord(
            f"it is {kind}, which names a molecule but holds no structure; give its SMILES or InChI"
        )
    structure = re.sub(r"\s+\|.*\|$", "", text)
    if not structure:
        raise BadRecord("it has no SMILES")
    if stray := re.search(r"[^!-~]", structure):
        what = "a space" if stray[0].isspace() else f"the character {stray[0]!r}"
        raise BadRecord(f"the SMILES has {what} at position {stray.start() + 1}")
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(text, sanitize=False)
    if molecule is None:
        raise BadRecord(_syntax_fault(structure))
    return molecule


def parse_mol_block(block: str) -> Chem.Mol:
    if not re.search(r"^M  END", block, re.MULTILINE):
        raise BadRecord("the record is cut off, or is not a MOL block: it has no 'M  END' line")
    # The title may be blank and must stay, but a blank line before the end stops RDKit.
    block = re.sub(r"\n\s*\n(?=M  END)", "\n", block)
    # Open Babel writes a V3000 hashed or wavy bond with its V2000 number.
    block = re.sub(r"(?<= CFG=)[46]\b", lambda code: {"4": "2", "6": "3"}[code[0]], block)
    with rdBase.BlockLogs():
        molecule = Chem.MolFromMolBlock(block, sanitize=False, removeHs=False, strictParsing=False)
    if molecule is None:
        raise BadRecord("its atom or bond table is malformed")
    return molecule


def add_note(molecule: Chem.Mol, note: str) -> None:
    """Leave what a user should know about how a molecule was read, for `tidy` to return."""
    molecule.SetProp(
        _NOTE, f"{molecule.GetProp(_NOTE)}; {note}" if molecule.HasProp(_NOTE) else note
    )


def tidy(raw: Chem.Mol) -> tuple[Chem.Mol, str | None]:
    """Check the chemistry and remove every hydrogen. Also returns a note, if one is due."""
    if raw.GetNumHeavyAtoms() > MAX_ATOMS:
        raise BadRecord(f"it has {raw.GetNumHeavyAtoms():,} atoms, and the limit is {MAX_ATOMS:,}")
    if not raw.GetNumAtoms():
        raise BadRecord("it has no atoms")
    with rdBase.BlockLogs():
        sanitise(raw)
        has_hydrogens = raw.GetNumAtoms() > raw.GetNumHeavyAtoms()
        molecule = Chem.RemoveAllHs(raw) if has_hydrogens else raw
        Chem.AssignStereochemistry(molecule, cleanIt=True)
    if not molecule.GetNumAtoms():
        raise BadRecord("it has only hydrogen atoms, which are not nodes")
    if has_hydrogens and len(Chem.GetMolFrags(molecule)) < len(Chem.GetMolFrags(raw)):
        return molecule, "a fragment made only of hydrogen was removed with the other hydrogens"
    return molecule, raw.GetProp(_NOTE) if raw.HasProp(_NOTE) else None


def sanitise(molecule: Chem.Mol) -> None:
    try:
        with rdBase.BlockLogs():
            Chem.SanitizeMol(molecule)
    except Chem.AtomValenceException as error:
        atom = molecule.GetAtomWithIdx(error.cause.GetAtomIdx())
        raise BadRecord(
            f"atom {atom.GetIdx()} ({atom.GetSymbol()}) has more bonds than its valence allows; "
            "a charge may be missing"
        ) from error
    except Chem.KekulizeException as error:
        raise BadRecord(
            "an aromatic ring cannot be given alternating bonds; a ring nitrogen may need "
            "to be written [nH]"
        ) from error
    except Chem.AtomKekulizeException as error:
        raise BadRecord("an atom outside any ring is written as aromatic, in lower case") from error
    except (Chem.MolSanitizeException, RuntimeError) as error:
        raise BadRecord(f"RDKit rejects its chemistry ({error})") from error


def _syntax_fault(smiles: str) -> str:
    for opening, closing in ("()", "[]"):
        if smiles.count(opening) != smiles.count(closing):
            return f"the brackets {opening} and {closing} in the SMILES do not pair up"
    outside = re.sub(r"\[.*?]", "", smiles)
    if stray := re.search(r"[^-=#$:/\\.()%<>*~\dBCNOPSFIbcnops]", re.sub("Cl|Br", "", outside)):
        return f"it is not SMILES, where {stray[0]!r} has no meaning outside square brackets"
    rings = re.findall(r"%\d\d|\d", outside)
    if unclosed := next((ring for ring in rings if rings.count(ring) % 2), None):
        return f"ring {unclosed} is opened in the SMILES but never closed"
    return "it is not valid SMILES"

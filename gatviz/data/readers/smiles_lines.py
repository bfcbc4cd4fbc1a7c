"""One SMILES or InChI a line, with an optional name after it."""

import re
from collections.abc import Iterator
from functools import partial

from rdkit import Chem

from gatviz.data.readers.records import Record
from gatviz.data.readers.structures import BadRecord, parse_smiles, parse_structure

# No separator can occur in a SMILES, though commas do in InChI.
# A CXSMILES block, commas and all, belongs to the structure.
_LINE = re.compile(
    r"""["']?(?P<smiles>InChI=[^\s"']+|[^\s,;"']*(?:\s+\|[^|]*\|)?)["']?[\s,;]*(?P<name>.*)"""
)
_HEADER = re.compile(r"[\w -]*(smiles|inchi)", re.IGNORECASE)
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))


def read_lines(text: str, typed: bool = False) -> Iterator[Record]:
    """In `typed` text a space may be a slip, so what follows one must not read as more SMILES."""
    lines = [line.translate(_INVISIBLE).strip() for line in text.split("\n")]
    for index, line in enumerate(lines):
        # Only a whole line is a comment: elsewhere # is a triple bond.
        if not line.strip(" \t,;") or line.startswith("#"):
            continue
        match = _LINE.fullmatch(line)
        assert match
        if _HEADER.fullmatch(match["smiles"]):
            continue
        name = match["name"].strip("\"' \t,;")
        parse = partial(_parse_named, match["smiles"], name if typed else "")
        yield Record(f"line {index + 1}", parse, name)


def _parse_named(smiles: str, name: str) -> Chem.Mol:
    try:
        parse_smiles(smiles + "".join(name.split()) if name else "")
    except BadRecord:
        return parse_structure(smiles)
    raise BadRecord(f"the SMILES has a space at position {len(smiles) + 1}")

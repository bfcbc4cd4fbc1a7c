"""One SMILES or InChI a line, with an optional name and values after it."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from rdkit import Chem

from gatviz.data.readers.molecules.molecule_table import column_named, read_table
from gatviz.data.readers.molecules.name_column import are_whole, is_measurement, tells_apart
from gatviz.data.readers.molecules.records import Record, Records
from gatviz.data.readers.molecules.structure_column import Found, are_structures, atoms
from gatviz.data.readers.molecules.structures import BadRecord, parse_smiles, parse_structure
from gatviz.data.readers.options import ReadOptions
from gatviz.data.readers.tables.delimited import comment_note
from gatviz.data.readers.tables.numbers import is_missing, looks_numeric
from gatviz.data.readers.tables.table import SAMPLE, Table

# No separator can occur in a SMILES, though commas do in InChI.
# A CXSMILES block, commas and all, belongs to the structure.
_LINE = re.compile(
    r"""["']?(?P<smiles>InChI=[^\s"']+|[^\s,;"']*(?:\s+\|[^|]*\|)?)["']?"""
    r"(?P<gap> *[\t,;]|\s*)(?P<rest>.*)"
)
_HEADER = re.compile(r"#?[\w -]*(smiles|inchi)", re.IGNORECASE)
_NAME_TITLE = re.compile(r"(?:compound|molecule|drug) (?:name|id)\b|\S+", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z_-]*\d+[a-z]?")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff"))


class _Line(NamedTuple):
    number: int
    smiles: str
    gap: str  # the separator after the structure; empty for spaces
    rest: str

    @property
    def name(self) -> str:
        return _unquoted(self.rest.strip(" \t,;"))


def read_lines(text: str, typed: bool = False) -> Iterator[Record]:
    """In `typed` text a space may be a slip, so what follows one must not read as more SMILES."""
    for line in _lines(text):
        if not _HEADER.fullmatch(line.smiles):
            parse = partial(_parse_named, line.smiles, line.name if typed else "")
            yield Record(f"line {line.number}", parse, line.name, structure=line.smiles)


def opens_with_structures(text: str) -> bool:
    """Whether most lines do. Anything else is a table of another layout."""
    return are_structures([line.smiles for line in islice(_lines(text), 60)])


def read_list(text: str, options: ReadOptions) -> Records:
    """A file of such lines."""
    top = list(islice(_lines(text), SAMPLE))
    if not top:
        return Records(())
    start = _header_end(top) if options.header is not False else 0
    start = start or int(bool(options.header))
    split = _splitter(top[start:], top[start - 1] if start else None)
    table = Table(
        lambda: ((line.number, [line.smiles, *split(line)]) for line in _lines(text)),
        separator=top[start - 1].gap if start else "",
    )
    header = table.head[start - 1] if start else None
    seconds = [row.cell(1) for row in table.head[start:]]
    # The format keeps its second column for names, which may be registry numbers.
    numbering = not header and are_whole(seconds) and tells_apart(seconds)
    numbers = is_measurement(seconds) and not numbering
    name = None if numbers or (header and len(header.cells) > 2) else 1
    column = _chosen(table, start, options)
    found = read_table(table, Found((column,), header, start, named=True), options, name)
    comments = [k for k, line in enumerate(text.split("\n"), 1) if _is_comment(line.strip())]
    return found._replace(notes=[*comment_note(comments), *found.notes])


def _chosen(table: Table, start: int, options: ReadOptions) -> int:
    if not options.columns.get("smiles"):
        return 0
    header = table.head[start - 1] if start else None
    return column_named(table.preview("", header, start, {}).columns, options.columns["smiles"])


def _lines(text: str) -> Iterator[_Line]:
    for number, written in enumerate(text.split("\n"), 1):
        line = written.translate(_INVISIBLE).strip()
        if line.strip(" \t,;\"'") and not _is_comment(line):
            match = _LINE.fullmatch(line)
            assert match
            yield _Line(number, match["smiles"], match["gap"][-1:].strip(" "), match["rest"])


def _is_comment(line: str) -> bool:
    """Only a whole line is one: elsewhere # is a triple bond, and % numbers a ring."""
    return line.startswith(("#", "%")) and not re.match(r"#smiles\b", line, re.IGNORECASE)


def _header_end(lines: Sequence[_Line]) -> int:
    first = next((k for k, line in enumerate(lines) if atoms(line.smiles)), len(lines))
    return max((k + 1 for k in range(first) if _HEADER.fullmatch(lines[k].smiles)), default=0)


def _splitter(lines: Sequence[_Line], header: _Line | None) -> Callable[[_Line], list[str]]:
    """Names hold spaces and commas, so these separate columns only if the lines agree on it."""
    lines = [line for line in lines if line.rest]
    shown = [header] if header and header.rest else lines
    if any("\t" in line.rest.strip() for line in shown):
        return partial(_cut, separator="\t")
    for separator in ",;":
        widths = [len(_cut(line, separator)) for line in shown if line.gap == separator]
        commonest = max(set(widths), key=widths.count, default=0)
        if commonest > 1 and 3 * widths.count(commonest) > 2 * len(shown):
            return partial(_cut, separator=separator)
    if any(line.gap for line in shown):
        return lambda line: [line.name]
    if header and header.rest:
        titles = _NAME_TITLE.findall(header.rest)
        at = next((k for k, title in enumerate(titles) if "name" in title.lower()), 0)
        return lambda line: titles if line == header else _words(line, at, len(titles) - at - 1)
    return partial(_name_and_values, values=_value_count([line.rest.split() for line in lines]))


def _cut(line: _Line, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.rest], delimiter=separator, strict=True), [])
    except csv.Error:
        return line.rest.split(separator)


def _words(line: _Line, before: int, after: int) -> list[str]:
    """Words that the header has no columns for belong to the name."""
    words = line.rest.split()
    end = max(len(words) - after, before + 1)
    return [*words[:before], _unquoted(" ".join(words[before:end])), *words[end:]]


def _name_and_values(line: _Line, values: int) -> list[str]:
    if not values:
        return [line.name]
    cells = _words(line, 0, abs(values))
    # A line that lacks its values keeps the whole of its name.
    return cells if values < 0 or all(map(_is_value, cells[1:])) else [line.name]


def _value_count(rows: Sequence[list[str]]) -> int:
    """How many words at the end of a line are values. Negative if they need not be numbers."""
    if not rows:
        return 0
    firsts = [words[0] for words in rows]
    regular = len({len(words) for words in rows}) == 1
    coded = all(map(_CODE.fullmatch, firsts)) and tells_apart(firsts) and len(rows) > 1
    if regular and (coded or all(map(looks_numeric, firsts))):
        return 1 - len(rows[0])
    count = 0
    while True:
        lasts = [w[-count - 1] for w in rows if len(w) > count + 1 and _is_value(w[-count - 1])]
        names = [" ".join(words[: -count - 1]) for words in rows]
        # The number in "compound 12" is what tells it from the others.
        numbering = (
            are_whole(lasts) and tells_apart(lasts) and len(set(names)) <= (len(rows) + 1) / 2
        )
        if 2 * len(lasts) <= len(rows) or numbering:
            return count
        count += 1


def _is_value(word: str) -> bool:
    return is_missing(word) or looks_numeric(word.lstrip("<>=~≤≥"))


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'" else name


def _parse_named(smiles: str, name: str) -> Chem.Mol:
    try:
        parse_smiles(smiles + "".join(name.split()) if name else "")
    except BadRecord:
        return parse_structure(smiles)
    raise BadRecord(f"the SMILES has a space at position {len(smiles) + 1}")

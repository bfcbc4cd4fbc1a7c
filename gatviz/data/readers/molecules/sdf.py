"""MOL and SD files, V2000 and V3000."""

import re
from collections.abc import Iterator
from functools import partial

from gatviz.data.readers.molecules.records import Record
from gatviz.data.readers.molecules.structures import parse_mol_block

_COUNTS_LINE = re.compile(r"^[ \d]{6}.*V[23]000\s*$", re.IGNORECASE)
# A value runs to a blank line or the next heading. It may itself start with ">", as a bound does.
# A bound that looks like a heading is told from one by having no value below it.
_FIELD = re.compile(
    r"^>[^<\n]*<(.+)>.*\n(> ?\d.*$(?!\n.)|(?:(?!>[^<\n]*<.+>).+\n?)*)", re.MULTILINE
)


def read_blocks(text: str) -> Iterator[Record]:
    """Each record is parsed alone: RDKit's supplier loses the record after a damaged one."""
    blocks = re.split(r"^\$\$\$\$.*\n?", text, flags=re.MULTILINE)
    for number, block in enumerate(filter(str.strip, blocks), 1):
        lines = _with_three_header_lines(block.split("\n"))
        data = block.partition("\nM  END")[2]
        fields = {name.strip(): value.strip() for name, value in _FIELD.findall(data)}
        parse = partial(parse_mol_block, "\n".join(lines))
        yield Record(f"record {number}", parse, lines[0].strip(), fields)


def _with_three_header_lines(lines: list[str]) -> list[str]:
    """The header is found by position, which an editor shifts by adding or trimming blank lines."""
    counts = next((index for index, line in enumerate(lines) if _COUNTS_LINE.match(line)), 3)
    return [""] * (3 - counts) + lines[max(counts - 3, 0) :]

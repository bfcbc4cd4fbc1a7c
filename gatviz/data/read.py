"""Reading a user's file or SMILES."""

import io
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from gatviz.data.dataset import Dataset, Skipped
from gatviz.data.molecules import molecule_dataset
from gatviz.data.readers.mol_blocks import read_blocks
from gatviz.data.readers.records import Record
from gatviz.data.readers.smiles_lines import read_lines
from gatviz.data.readers.structures import BadRecord, tidy
from gatviz.errors import GatvizError

MAX_MEGABYTES = 100
MAX_RECORDS = 100_000

READERS: dict[str, Callable[[str], Iterator[Record]]] = {
    ".smi": read_lines,
    ".smiles": read_lines,
    ".mol": read_blocks,
    ".sdf": read_blocks,
    ".sd": read_blocks,
}
# No SMILES ends like this, though "CCO.Cl" comes close.
_FILE_ENDING = re.compile(r"\.(?![bcnops]+\d*$)[a-z][a-z0-9]{1,7}$")


def read(source: str | os.PathLike[str]) -> Dataset:
    """Read molecules from a file, or from SMILES with one on each line.

    Records that cannot be used are listed, with their causes, in the result's `skipped`.
    """
    if not isinstance(source, str | os.PathLike):
        raise GatvizError(f"Expected a file's path or SMILES text, not {type(source).__name__}.")
    if isinstance(source, str) and not names_a_file(source):
        return read_text(source)
    path = Path(source).expanduser()
    try:
        with path.open("rb") as file:
            content = file.read(MAX_MEGABYTES * 10**6 + 1)
    except OSError as error:
        raise GatvizError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    return read_bytes(content, path.name)


def names_a_file(source: str) -> bool:
    ending = Path(source).suffix.lower() in READERS or _FILE_ENDING.search(source)
    return os.path.isfile(source) or ("\n" not in source and bool(ending))  # noqa: PTH113


def read_text(text: str) -> Dataset:
    """Typed or pasted SMILES. Unlike `read`, this never opens a file."""
    return _gather(read_lines(_newlines(text), typed=True), "SMILES")


def read_bytes(content: bytes, name: str) -> Dataset:
    """The content of a file, whose name gives its format."""
    reader = READERS.get(Path(name).suffix.lower())
    if reader is None:
        raise GatvizError(f"gatviz cannot read {name}. It reads {', '.join(READERS)} files.")
    if len(content) > MAX_MEGABYTES * 10**6:
        raise GatvizError(f"{name} is over the limit of {MAX_MEGABYTES} MB. Split it up.")
    text = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if text is None:
        raise GatvizError(f"{name} is not a text file. Save it as UTF-8 text.")
    return _gather(reader(_newlines(str(text))), name)


def _newlines(text: str) -> str:
    return io.StringIO(text, newline=None).read()


def _gather(found: Iterable[Record], source: str) -> Dataset:
    records = list(islice(found, MAX_RECORDS + 1))
    if len(records) > MAX_RECORDS:
        raise GatvizError(f"{source} is over the limit of {MAX_RECORDS:,} records. Split it up.")
    molecules, names, skipped, notes = [], [], [], []
    for record in records:
        try:
            molecule, note = tidy(record.parse())
        except BadRecord as cause:
            skipped.append(Skipped(record.place, str(cause)))
            continue
        molecules.append(molecule)
        names.append(record.name)
        notes += [f"In {record.place}, {note}."] if note else []
    if not molecules:
        raise GatvizError(_why_nothing(source, skipped))
    data = molecule_dataset(source, molecules, names)
    return replace(data, skipped=tuple(skipped), notes=tuple(notes))


def _why_nothing(source: str, skipped: list[Skipped]) -> str:
    if not skipped:
        return f"{source} holds no molecules: it is empty."
    if len(skipped) == 1:
        return f"Cannot read {'this' if source == 'SMILES' else source}: {skipped[0].cause}."
    first = skipped[0]
    return f"None of the {len(skipped):,} records can be read. In {first.place}, {first.cause}."

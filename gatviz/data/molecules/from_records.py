"""From a file's records to a `Dataset` of molecules."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from gatviz.core.errors import GatvizError
from gatviz.core.progress import Progress
from gatviz.data.dataset import Dataset, Skipped, find_column
from gatviz.data.molecules.build import molecule_dataset
from gatviz.data.readers.molecules.records import Record, Records
from gatviz.data.readers.molecules.structures import BadRecord, tidy
from gatviz.data.source_file import SourceFile

MAX_RECORDS = 100_000
MAX_TOTAL_ATOMS = 4_000_000
TYPED = "SMILES"


def gather(
    found: Records, source: str, progress: Progress | None = None, name_field: str | None = None
) -> Dataset:
    """One bad record never costs the others."""
    records = _counted(found.records, source)
    if name_field:
        field = find_column(dict.fromkeys(n for each in records for n in each.fields), name_field)
        records = [replace(each, name=each.fields.get(field, "")) for each in records]
    molecules, kept, skipped, notes, atoms = [], [], [], list(found.notes), 0
    for index, record in enumerate(records):
        if progress and index % 500 == 0:
            progress(f"Reading {len(records):,} records", index / len(records))
        try:
            molecule, note = tidy(record.parse())
        except BadRecord as cause:
            skipped.append(
                Skipped(
                    record.place, str(cause), record.name, index, record.structure, record.fields
                )
            )
            continue
        molecules.append(molecule)
        kept.append(record)
        notes += [f"In {record.place}, {text}." for text in (record.note, note) if text]
        if (atoms := atoms + molecule.GetNumAtoms()) > MAX_TOTAL_ATOMS:
            raise GatvizError(
                f"{source} is over the limit of {MAX_TOTAL_ATOMS:,} atoms. Split it up."
            )
    if not molecules:
        raise GatvizError(_why_nothing(source, skipped))
    data = molecule_dataset(source, molecules, [record.name for record in kept], progress)
    fields = dict.fromkeys(name for record in kept for name in record.fields)
    columns = {name: [record.fields.get(name, "") for record in kept] for name in fields}
    filled = {name: column for name, column in columns.items() if any(column)}
    previews = (found.preview,) if found.preview else ()
    file = SourceFile(filled, previews)
    return replace(data, file=file, skipped=tuple(skipped), notes=tuple(notes))


def _counted(found: Iterable[Record], source: str) -> list[Record]:
    records = list(islice(found, MAX_RECORDS + 1))
    if len(records) > MAX_RECORDS:
        raise GatvizError(f"{source} is over the limit of {MAX_RECORDS:,} records. Split it up.")
    return records


def _why_nothing(source: str, skipped: list[Skipped]) -> str:
    if not skipped:
        return f"{source} holds no molecules: it is empty, or is not in the format of its ending."
    if len(skipped) == 1:
        return f"Cannot read {'this' if source == TYPED else source}: {skipped[0].cause}."
    first = skipped[0]
    return f"None of the {len(skipped):,} records can be read. In {first.place}, {first.cause}."

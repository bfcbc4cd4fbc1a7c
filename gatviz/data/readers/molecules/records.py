"""What every molecule reader yields."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rdkit import Chem

from gatviz.data.readers.options import Preview


@dataclass(frozen=True)
class Record:
    """One molecule of a file, not yet parsed, so that records can be counted first."""

    place: str  # such as "line 3"
    parse: Callable[[], Chem.Mol]  # may raise BadRecord
    name: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    note: str = ""  # what a user should know if it is read
    structure: str = ""  # as written, where that is one line


class Records(NamedTuple):
    records: Iterable[Record]
    notes: Sequence[str] = ()
    preview: Preview | None = None

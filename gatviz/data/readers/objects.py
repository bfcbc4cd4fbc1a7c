"""What a Python program already holds: a DataFrame, RDKit molecules or a list of SMILES."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from rdkit import Chem

from gatviz.core.errors import GatvizError
from gatviz.data.readers.molecules.records import Record
from gatviz.data.readers.molecules.structures import BadRecord, parse_structure
from gatviz.data.readers.tables.table import MAX_COLUMNS, MAX_ROWS, Table, cell_text

if TYPE_CHECKING:
    import pandas as pd


def frame_table(frame: pd.DataFrame) -> Table:
    """Rows are counted from 0, as in `iloc`. An index that says more than that is a column."""
    import pandas as pd

    if frame.empty:
        raise GatvizError("The DataFrame is empty.")
    if len(frame) > MAX_ROWS or frame.shape[1] > MAX_COLUMNS:
        raise GatvizError(
            f"The DataFrame is over the limit of {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns."
        )
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    columns = [column for _, column in frame.items()]
    is_matrix = frame.index.equals(frame.columns) and len(frame) > 2
    if frame.index.name or is_matrix or not isinstance(frame.index, pd.RangeIndex):
        names[:0] = [str(name or "") for name in frame.index.names]
        columns[:0] = [column for _, column in frame.index.to_frame().items()]
    rows = [names, *zip(*map(_texts, columns), strict=True)]
    return Table(lambda: enumerate(rows, -1), "row")


def _texts(column: pd.Series) -> list[str]:
    # Widening float32 would turn 0.1 into 0.10000000149.
    exact = column.astype(str).astype(float) if column.dtype == "float32" else column
    return [
        "" if gap else Chem.MolToSmiles(value) if isinstance(value, Chem.Mol) else cell_text(value)
        for value, gap in zip(exact.tolist(), column.isna().tolist(), strict=True)
    ]


def read_items(items: Iterable[Any]) -> Iterator[Record]:
    """None, which RDKit gives for what it cannot parse, keeps its place as a skipped record."""
    for index, item in enumerate(items):
        place = f"item {index}"
        if isinstance(item, Chem.Mol):
            name = item.GetProp("_Name") if item.HasProp("_Name") else ""
            fields = {key: item.GetProp(key) for key in item.GetPropNames()}
            yield Record(place, partial(Chem.Mol, item), name.strip(), fields)
        elif isinstance(item, str):
            yield Record(place, partial(parse_structure, item.strip()), structure=item.strip())
        elif item is None or (isinstance(item, float) and item != item):
            yield Record(place, _missing)
        else:
            raise GatvizError(
                f"Item {index} of source is of type {type(item).__name__}. A list must hold "
                "SMILES or RDKit molecules; give edges as a DataFrame or a networkx graph."
            )


def _missing() -> Chem.Mol:
    raise BadRecord("it is missing")

"""Delimited text and Excel sheets, as rows of text. Nothing is inferred: `007` stays `007`."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

from gatviz.core.errors import GatvizError
from gatviz.core.wording import listed
from gatviz.data.readers.options import Preview
from gatviz.data.readers.tables.delimited import SEPARATORS, Delimited
from gatviz.data.readers.tables.workbooks import Sheet, sheets_of
from gatviz.data.readers.upload import Upload

TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls")
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5000
# Rows that are looked at to find the header and the meaning of columns.
SAMPLE = 200
PREVIEW_ROWS = 5
PADDING = " \0\t\n\xa0\u3000\u200b\u200c\u200d\u2060\ufeff"


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]  # trimmed, without trailing empty ones
    width: int = 0  # as written, with them

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """Iterate for the rows that are not empty."""

    source: Callable[[], Iterable[tuple[int, Sequence[str]]]]
    unit: str = "line"
    sheet: str = ""
    header: bool | None = None  # whether the first row names the columns, if that is certain
    sheets: tuple[str, ...] = ()  # all of the workbook's that are not empty
    hidden: bool = False
    separator: str = ""
    opening: str = ""  # how a text file starts, even if that is a comment
    notes: Callable[[], list[str]] = list  # on what is in the file but in no row

    def __iter__(self) -> Iterator[Row]:
        for number, raw in self.source():
            cells = [unicodedata.normalize("NFC", cell.strip(PADDING)) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if len(cells) > MAX_COLUMNS:
                raise GatvizError(
                    f"{self.unit.capitalize()} {number} is over the limit of {MAX_COLUMNS:,} "
                    "columns."
                )
            if cells:
                yield Row(number, cells, len(raw))

    @cached_property
    def head(self) -> list[Row]:
        return list(islice(self, SAMPLE))

    def place(self, row: Row) -> str:
        return f"{self.unit} {row.number}"

    def preview(
        self, holds: str, header: Row | None, start: int, roles: Mapping[str, int | None]
    ) -> Preview:
        """`start` counts the rows above the first record, and `roles` gives columns' numbers."""
        width = max(
            *(len(row.cells) for row in self.head[start:]),
            *(column + 1 for column in roles.values() if column is not None),
            len(header.cells) if header else 0,
            1,
        )
        names = column_names(header, width)
        return Preview(
            holds,
            tuple(names),
            tuple(tuple(map(row.cell, range(width))) for row in self.head[start:][:PREVIEW_ROWS]),
            {role: names[column] for role, column in roles.items() if column is not None},
            header is not None,
            sheet=self.sheet,
            sheets=self.sheets,
        )

    def title_note(self, rows: int) -> list[str]:
        """Say that the first `rows` rows were passed over."""
        return [f"{rows} {self.unit}(s) at the top were taken as a title."] if rows else []


def tables_of(upload: Upload) -> list[Table]:
    """The one table of a text file, or each sheet of a workbook that is not empty."""
    if upload.ending in WORKBOOKS:
        tables = [_sheet_table(sheet) for sheet in sheets_of(upload)]
    else:
        tables = [_text_table(upload)]
    filled = [table for table in tables if next(iter(table), None)]
    if not filled:
        raise GatvizError(" ".join([f"{upload.name} is empty.", *tables[0].notes()]))
    titles = tuple(table.sheet for table in filled if table.sheet)
    return [replace(table, sheets=titles) for table in filled]


def pick_sheet(tables: Sequence[Table], name: str | None) -> Table:
    """The sheet with this name. With no name, the first that is not hidden."""
    if not name:
        return min(tables, key=lambda table: table.hidden)
    titles = [table.sheet for table in tables]
    if not any(titles):
        raise GatvizError(f"There is no sheet {name!r}: only an Excel workbook has sheets.")
    if (index := find_name(titles, name)) is None:
        raise GatvizError(f"There is no sheet {name!r} with data. Choose from {listed(titles)}.")
    return tables[index]


def find_name(names: Sequence[str], wanted: str) -> int | None:
    """Where a column's or a sheet's name is: as it is spelled, or else in another letter case."""
    if wanted in names:
        return names.index(wanted)
    loose = gist(" ".join(wanted.split()))
    return next((k for k, name in enumerate(names) if gist(" ".join(name.split())) == loose), None)


def column_names(header: Row | None, width: int) -> list[str]:
    """Distinct names, with made-up ones where the header has none."""
    names: dict[str, None] = {}
    for column in range(width):
        name = " ".join(header.cell(column).split()) if header else ""
        while not name or name in names:
            name = f"{name} column {column + 1}".strip()
        names[name] = None
    return list(names)


def gist(text: str) -> str:
    """What spellings of one word share, whatever their letter case, width or full stop."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text


def cell_text(value: object) -> str:
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return "" if value is None else f"{value:.0f}" if whole else str(value)


def _text_table(upload: Upload) -> Table:
    text, separators, spaces = upload.text, SEPARATORS, upload.ending not in (".csv", ".tsv")
    if text.count("\n") > MAX_ROWS + SAMPLE:
        raise GatvizError(f"{upload.name} is over the limit of {MAX_ROWS:,} rows. Split it up.")
    # Excel writes, and obeys, a first line such as "sep=;".
    if stated := re.match(r'"?sep=(.)"?\n', text):
        text, separators, spaces = text[stated.end() - 1 :], stated[1], False
    elif upload.ending in (".cites", ".content"):
        separators = "\t"
    elif upload.ending == ".adjlist":
        # networkx opens with the command that wrote the file, right after a #.
        text, separators = re.sub(r"(?m)^#", "# ", text), ""
    split = Delimited.of(text, separators, spaces)
    return Table(
        split.rows, separator=split.separator, opening=text[:100].lstrip(), notes=split.notes
    )


def _sheet_table(sheet: Sheet) -> Table:
    rows = partial(_sheet_rows, sheet)
    return Table(rows, "row", sheet.title, hidden=sheet.hidden, notes=sheet.notes)


def _sheet_rows(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    for number, values in enumerate(sheet.rows(), 1):
        yield number, [cell_text(value) for value in values]

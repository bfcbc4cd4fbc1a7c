"""Delimited text and Excel sheets, as rows of text. Nothing is inferred: `007` stays `007`."""

import csv
import io
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from typing import Any, NamedTuple

from gatviz.data.readers.upload import Upload
from gatviz.data.reading import Preview
from gatviz.errors import GatvizError

TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xls")
MAX_ROWS = 2_000_000
MAX_COLUMNS = 5000
# Rows that are looked at to find the separator, the header and the meaning of columns.
SAMPLE = 200
PREVIEW_ROWS = 5
PADDING = " \0\t\n\xa0\u200b\u200c\u200d\u2060\ufeff"


class Row(NamedTuple):
    number: int  # as an editor or a spreadsheet shows it
    cells: list[str]  # trimmed, without trailing empty ones

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """Iterate for the rows that are not empty."""

    source: Callable[[], Iterable[tuple[int, Sequence[str]]]]
    unit: str = "line"
    sheet: str = ""

    def __iter__(self) -> Iterator[Row]:
        for number, raw in self.source():
            cells = [unicodedata.normalize("NFC", cell.strip(PADDING)) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield Row(number, cells)

    @cached_property
    def head(self) -> list[Row]:
        return list(islice(self, SAMPLE))

    def place(self, row: Row) -> str:
        return f"{self.unit} {row.number}"

    def preview(
        self, holds: str, header: Row | None, start: int, roles: Mapping[str, int | None]
    ) -> Preview:
        """`start` counts the rows above the first record, and `roles` gives columns' numbers."""
        shown = self.head[start : start + PREVIEW_ROWS]
        width = max(len(row.cells) for row in ([header] if header else self.head))
        names = column_names(header, width)
        return Preview(
            holds,
            tuple(names),
            tuple(tuple(map(row.cell, range(width))) for row in shown),
            {role: names[column] for role, column in roles.items() if column is not None},
            header is not None,
            sheet=self.sheet,
        )

    def title_note(self, rows: int) -> list[str]:
        """Say that the first `rows` rows were passed over."""
        return [f"{rows} {self.unit}(s) at the top were taken as a title."] if rows else []


def tables_of(upload: Upload) -> list[Table]:
    """The one table of a text file, or each sheet of a workbook that is not empty."""
    tables = _sheets(upload) if upload.ending in WORKBOOKS else [_text_table(upload)]
    if filled := [table for table in tables if table.head]:
        return filled
    raise GatvizError(f"{upload.name} is empty.")


def column_names(header: Row | None, width: int) -> list[str]:
    """Distinct names, with made-up ones where the header has none."""
    names: dict[str, None] = {}
    for column in range(width):
        name = " ".join(header.cell(column).split()) if header else ""
        names[name if name and name not in names else f"{name} column {column + 1}".strip()] = None
    return list(names)


def _text_table(upload: Upload) -> Table:
    text = upload.text
    if text.count("\n") > MAX_ROWS + SAMPLE:
        raise GatvizError(f"{upload.name} is over the limit of {MAX_ROWS:,} rows. Split it up.")
    # Excel writes, and obeys, a first line such as "sep=;".
    if stated := re.match(r'"?sep=(.)"?\n', text):
        return Table(partial(_split, upload.name, text[stated.end() - 1 :], stated[1]))
    start = "\n".join(text[:1_000_000].split("\n")[:SAMPLE])
    fits = {separator: _fit(upload.name, start, separator) for separator in "\t;,|"}
    separator = max(fits, key=fits.__getitem__)
    # Spaces separate only where nothing else does, and never in a .csv or .tsv file.
    if fits[separator] < 0.5 and upload.ending not in (".csv", ".tsv"):
        separator, text = " ", text.replace("\t", " ")
    return Table(partial(_split, upload.name, text, separator))


def _fit(name: str, text: str, separator: str) -> float:
    """The share of rows that a separator cuts into the same number of cells."""
    try:
        widths = [len(cells) for _, cells in _split(name, text, separator) if cells]
    except GatvizError:
        return 0
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values(), default=0) / max(len(widths), 1)


def _split(name: str, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if not _is_comment(cells, separator):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise GatvizError(f"In {name}, line {line} opens a quotation that never ends.") from error


def _is_comment(cells: list[str], separator: str) -> bool:
    """A line that opens with "# " or "% ". "#1" is a name, and a lone "#" can head a column."""
    start = (
        f"{cells[0]} " if cells and (separator == " " or len(cells) == 1) else "".join(cells[:1])
    )
    return start.startswith(("# ", "## ", "% "))


def _sheets(upload: Upload) -> list[Table]:
    stream = io.BytesIO(upload.unpacked)
    try:
        if zipfile.is_zipfile(stream):
            import openpyxl

            upload.check_unpacked_size(sum(f.file_size for f in zipfile.ZipFile(stream).infolist()))
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            return [
                _sheet(upload, sheet.title, partial(_xlsx_rows, sheet)) for sheet in book.worksheets
            ]
        import xlrd

        old_book = xlrd.open_workbook(
            file_contents=upload.unpacked, ragged_rows=True, logfile=io.StringIO()
        )
    except GatvizError:
        raise
    except Exception as error:  # Both libraries raise whatever a damaged file provokes.
        raise _damaged(upload) from error
    return [_sheet(upload, sheet.name, partial(_xls_rows, sheet)) for sheet in old_book.sheets()]


def _xlsx_rows(sheet: Any) -> Iterable[Sequence[object]]:
    # The stated size of a sheet is often wrong, and can be vast.
    sheet.reset_dimensions()
    return sheet.iter_rows(values_only=True)


def _xls_rows(sheet: Any) -> Iterable[Sequence[object]]:
    return map(sheet.row_values, range(sheet.nrows))


def _sheet(upload: Upload, title: str, rows: Callable[[], Iterable[Sequence[object]]]) -> Table:
    def as_text() -> Iterator[tuple[int, list[str]]]:
        try:
            for number, values in enumerate(rows(), 1):
                if any(value is not None for value in values[MAX_COLUMNS:]):
                    raise GatvizError(
                        f"{upload.name} is over the limit of {MAX_COLUMNS:,} columns."
                    )
                yield number, [cell_text(value) for value in values[:MAX_COLUMNS]]
        except (SyntaxError, ValueError, zipfile.BadZipFile) as error:
            raise _damaged(upload) from error

    return Table(as_text, "row", title)


def gist(text: str) -> str:
    """What spellings of one word share, whatever their letter case, width or full stop."""
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".") or text


def cell_text(value: object) -> str:
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return "" if value is None else f"{value:.0f}" if whole else str(value)


def _damaged(upload: Upload) -> GatvizError:
    return GatvizError(
        f"{upload.name} is not an Excel workbook, or is damaged or locked with a password. "
        "Save it again, or as CSV."
    )

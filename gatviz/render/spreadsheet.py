"""Tables as files that a spreadsheet opens rightly, and in which users' text stays text."""

from __future__ import annotations

import io
import re
from collections.abc import Callable
from typing import TYPE_CHECKING

from gatviz.data.readers.tables.numbers import looks_numeric

if TYPE_CHECKING:
    import pandas as pd

# Numbers that lose nothing as a workbook's numbers, unlike `007`, `1E5` or an id of 16 digits.
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?")


def to_csv(frame: pd.DataFrame, separator: str = ",") -> str:
    texts = frame.select_dtypes(exclude=["number", "bool"])
    inert = frame.assign(**{name: column.map(_inert) for name, column in texts.items()})
    return str(inert.rename(columns=_inert).to_csv(index=False, sep=separator, lineterminator="\n"))


def table_bytes(frame: pd.DataFrame, ending: str) -> bytes:
    return _WRITERS[ending](frame)


def _inert(value: object) -> object:
    """A spreadsheet runs a cell that opens with one of these, unless an apostrophe comes first."""
    risky = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r"))
    return f"'{value}" if risky and not looks_numeric(str(value)) else value


def _workbook(frame: pd.DataFrame) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    book, out = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet("gatviz")
    sheet.freeze_panes = "A2"

    def text(value: object) -> object:
        if not isinstance(value, str):
            return value if value == value else None
        cell = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        cell.data_type = "s"  # Never a formula.
        return cell if value else None

    sheet.append([text(name) for name in frame.columns])
    for row in zip(*(_typed(column.tolist()) for _, column in frame.items()), strict=True):
        sheet.append([text(value) for value in row])
    book.save(out)
    return out.getvalue()


def _typed(column: list[object]) -> list[object]:
    """A file's own numbers are still text, and a spreadsheet should get them as numbers."""
    texts = [value for value in column if isinstance(value, str) and value]
    if not all(map(_PLAIN_NUMBER.fullmatch, texts)):
        return column
    return [float(value) if isinstance(value, str) and value else value for value in column]


def _encoded(text: str) -> bytes:
    """Without a byte-order mark, Excel reads UTF-8 as the local code page."""
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


_WRITERS: dict[str, Callable[[pd.DataFrame], bytes]] = {
    ".csv": lambda frame: _encoded(to_csv(frame)),
    ".tsv": lambda frame: _encoded(to_csv(frame, "\t")),
    ".xlsx": _workbook,
    ".json": lambda frame: frame.to_json(orient="records", double_precision=15).encode(),
}
TABLE_ENDINGS = tuple(_WRITERS)

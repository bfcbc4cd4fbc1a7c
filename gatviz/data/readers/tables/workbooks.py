"""The sheets of an Excel workbook, as rows of values."""

import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from gatviz.core.errors import GatvizError
from gatviz.data.readers.upload import Upload

# A program that writes a formula leaves its value for Excel to work out. Text may well be empty.
_UNSAVED_FORMULA = re.compile(
    rb'<c r="(\w+)"(?![^>]*t="str")[^>]*><f[^<]*(?:</f>|/>)(?:<v ?/>|<v></v>)?</c>'
)


class Sheet(NamedTuple):
    title: str
    hidden: bool
    rows: Callable[[], Iterable[Sequence[object]]]
    notes: Callable[[], list[str]] = list


def sheets_of(upload: Upload) -> list[Sheet]:
    try:
        is_zip = zipfile.is_zipfile(io.BytesIO(upload.unpacked))
        return _xlsx_sheets(upload) if is_zip else _xls_sheets(upload)
    except GatvizError:
        raise
    except Exception as error:  # Both libraries raise whatever a damaged file provokes.
        raise _damaged(upload) from error


def _xlsx_sheets(upload: Upload) -> list[Sheet]:
    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(upload.unpacked))
    upload.check_unpacked_size(sum(file.file_size for file in archive.infolist()))
    book = openpyxl.load_workbook(io.BytesIO(upload.unpacked), read_only=True, data_only=True)
    notes = _formula_note(archive)
    return [
        Sheet(s.title, s.sheet_state != "visible", partial(_xlsx_rows, upload, s), notes.copy)
        for s in book.worksheets
    ]


def _xlsx_rows(upload: Upload, sheet: Any) -> Iterator[Sequence[object]]:
    # The stated size of a sheet is often wrong, and can be vast.
    sheet.reset_dimensions()
    try:
        yield from sheet.iter_rows(values_only=True)
    except (SyntaxError, ValueError, LookupError, zipfile.BadZipFile) as error:
        raise _damaged(upload) from error


def _formula_note(archive: zipfile.ZipFile) -> list[str]:
    parts = (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/\w+\.xml", name))
    cells = [cell for name in parts for cell in _UNSAVED_FORMULA.findall(archive.read(name))]
    if not cells:
        return []
    return [
        f"{len(cells):,} formula(s) of the workbook, the first in {cells[0].decode()}, have no "
        "saved value and count as empty. Open it in Excel and save it again."
    ]


def _xls_sheets(upload: Upload) -> list[Sheet]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=upload.unpacked, ragged_rows=True, logfile=io.StringIO()
    )
    return [
        Sheet(sheet.name, bool(sheet.visibility), partial(_xls_rows, sheet, book.datemode))
        for sheet in book.sheets()
    ]


def _xls_rows(sheet: Any, datemode: int) -> Iterator[Sequence[object]]:
    """This format stores dates, truth values and errors as numbers."""
    import xlrd

    def value(cell: Any) -> object:
        if cell.ctype == xlrd.XL_CELL_DATE and 0 <= cell.value < 2_900_000:
            return xlrd.xldate_as_datetime(cell.value, datemode)
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code.get(cell.value, "#N/A")
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    return ([value(cell) for cell in row] for row in sheet.get_rows())


def _damaged(upload: Upload) -> GatvizError:
    return GatvizError(
        f"{upload.name} is not an Excel workbook, or is damaged or locked with a password. "
        "Save it again, or as CSV."
    )

"""Excel and OpenDocument workbooks. Each sheet that has cells is a table."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path

from ..code import call, quoted
from ..errors import InputError, first_line
from ..sources.local import LocalSession
from .grid import Grid, cell_of, rewritten
from .merged import Span, fill_down, join_header
from .options import ReadOptions
from .outline import Outline

_HEAD_ROWS = 2000
_UNCALCULATED = re.compile(rb"</f>(?:<v>0?</v>|<v ?/>|</c>)")


class SheetGrid(Grid):
    def __init__(
        self,
        path: Path,
        sheet: str,
        rows: list[list[str]],
        merged: list[Span],
        notes: list[str],
        options: ReadOptions,
    ) -> None:
        self._path, self._sheet = path, sheet
        outline = Outline.of(rows, options.header_row)
        if options.header_row is None and (joined := join_header(rows, merged, outline)):
            outline = Outline.of(rows, joined)
            outline.notes.append("The header's two rows were joined")
        self._outline, self._fill_python = outline, fill_down(rows, merged, outline)
        outline.notes += notes
        self.names = self._outline.names
        self._rows = list(self._outline.body(rows))
        self.head = self._rows[:_HEAD_ROWS]

    @property
    def notes(self) -> list[str]:
        return self._outline.notes + self._outline.body_notes

    def is_unnamed(self, place: int) -> bool:
        return self._outline.is_unnamed(place)

    def relation(self, session: LocalSession, scratch: Path) -> str:
        return rewritten(self._rows, len(self.names), session, scratch)

    def read_python(self, options: dict[str, object]) -> str:
        outline, layout = self._outline, {}
        if (
            list(outline.header) != self.names
            or outline.start > 1
            or not all(map(str.isidentifier, (n[:1] for n in self.names)))
        ):
            layout = {"skiprows": outline.start, "header": None, "names": self.names}
        arguments = quoted(str(self._path)), quoted(self._sheet)
        code = call("pd.read_excel", *arguments, engine="calamine", **layout, **options)
        return code + self._fill_python + outline.trim_python


def sheets(path: Path, options: ReadOptions) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    grids: dict[str, Grid] = {}
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            notes = _formula_notes(path)
            for name in workbook.sheet_names:
                try:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                    merged = sheet.merged_cell_ranges
                except MergedCellsNotSupported:
                    sheet, merged = workbook.get_sheet_by_name(name, load_merged_cells=False), []
                cells = sheet.to_python(skip_empty_area=False)
                rows = [list(map(cell_of, row)) for row in cells]
                if any(cell.strip() for row in rows for cell in row):
                    grids[name] = SheetGrid(path, name, rows, merged, notes, options)
    except CalamineError as error:
        raise InputError(_cause(path.read_bytes(), error)) from None
    if not grids:
        raise InputError("it is empty")
    return grids


def _formula_notes(path: Path) -> list[str]:
    """Libraries save a formula with no result or with 0, and ask the spreadsheet to work it out."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:
        parts = (name for name in book.namelist() if name.startswith("xl/worksheets/"))
        if b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml") and any(
            _UNCALCULATED.search(book.read(part)) for part in parts
        ):
            return [
                "The workbook has formulas that were never calculated, which read as missing or "
                "0: open it in a spreadsheet and save it"
            ]
    return []


def _cause(content: bytes, error: Exception) -> str:
    if "EncryptedPackage".encode("utf-16-le") in content:
        return "it is protected by a password: save a copy without one"
    if content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        return "it isn't a workbook but HTML or XML: open it in a spreadsheet and save it as .xlsx"
    if content and b"\0" not in content:
        return "it isn't a workbook but text: if it is CSV, end its name with .csv"
    return f"it isn't a workbook that can be opened ({first_line(error)})"

"""Excel and OpenDocument workbooks. Each sheet that has cells is a table."""

import re
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..code import call, quoted
from ..errors import InputError, first_line
from ..sources.local import LocalSession
from .grid import Grid, cell_of, rewritten
from .merged import Span, fill_down, join_header, spans_in_ods
from .options import ReadOptions
from .outline import Outline

_HEAD_ROWS = 2000
_FORMULA_RESULT = re.compile(rb"</f>(?:<v>([^<]*))?")
_FORMULAS_AS_TEXT: dict[str, object] = {"engine": "openpyxl", "engine_kwargs": {"data_only": False}}


class SheetGrid(Grid):
    def __init__(
        self,
        path: Path,
        sheet: str,
        rows: list[list[str]],
        merged: list[Span],
        has_formulas: bool,
        options: ReadOptions,
    ) -> None:
        self._path, self._sheet, self._has_formulas = path, sheet, has_formulas
        outline = Outline.of(rows, options.header_row)
        if options.header_row is None and (joined := join_header(rows, merged, outline)):
            outline = Outline.of(rows, joined)
            outline.is_chosen = False
            outline.notes.append("The header's two rows were joined")
        self._outline, self._fill_python = outline, fill_down(rows, merged, outline)
        if has_formulas:
            outline.notes.append(
                "The workbook's formulas were never calculated, so they were read as text: "
                "open it in a spreadsheet and save it"
            )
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
        engine = _FORMULAS_AS_TEXT if self._has_formulas else {"engine": "calamine"}
        code = call("pd.read_excel", *arguments, **engine, **layout, **options)
        return code + self._fill_python + outline.trim_python


def sheets(path: Path, options: ReadOptions) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, MergedCellsNotSupported

    grids: dict[str, Grid] = {}
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            formulas = _with_formulas(path) if _is_uncalculated(path) else {}
            spans = spans_in_ods(path)
            for name in workbook.sheet_names:
                try:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
                    merged = sheet.merged_cell_ranges
                except MergedCellsNotSupported:
                    sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                    merged = spans.get(name, [])
                cells = formulas.get(name) or sheet.to_python(skip_empty_area=False)
                rows = [list(map(cell_of, row)) for row in cells]
                if any(cell.strip() for row in rows for cell in row):
                    grids[name] = SheetGrid(path, name, rows, merged, name in formulas, options)
    except CalamineError as error:
        raise InputError(_cause(path.read_bytes(), error)) from None
    if not grids:
        raise InputError("it is empty")
    return grids


def _is_uncalculated(path: Path) -> bool:
    """Libraries save a formula with no result or with 0, and ask the spreadsheet to work it out."""
    with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:
        if b'fullCalcOnLoad="1"' in book.read("xl/workbook.xml"):
            parts = (name for name in book.namelist() if name.startswith("xl/worksheets/"))
            results = {found for p in parts for found in _FORMULA_RESULT.findall(book.read(p))}
            return bool(results) and results <= {b"", b"0"}
    return False


def _with_formulas(path: Path) -> dict[str, list[Any]]:
    """The sheets that have formulas, with those as text, so that none passes for a 0 or a gap."""
    import openpyxl

    with path.open("rb") as file:
        return {
            # An array formula is an object, with its text inside.
            sheet.title: [[getattr(v, "text", v) for v in row] for row in sheet.values]
            for sheet in openpyxl.load_workbook(file).worksheets
            if any(cell.data_type == "f" for row in sheet for cell in row)
        }


def _cause(content: bytes, error: Exception) -> str:
    if "EncryptedPackage".encode("utf-16-le") in content:
        return "it is protected by a password: save a copy without one"
    if content.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<"):
        return "it isn't a workbook but HTML or XML: open it in a spreadsheet and save it as .xlsx"
    if content and b"\0" not in content:
        return "it isn't a workbook but text: if it is CSV, end its name with .csv"
    return f"it isn't a workbook that can be opened ({first_line(error)})"

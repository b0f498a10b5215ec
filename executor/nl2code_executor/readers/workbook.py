"""Excel and OpenDocument workbooks. Each sheet that has cells is a table."""

from pathlib import Path

from ..code import call, quoted
from ..errors import InputError, first_line
from ..sources.local import LocalSession
from .grid import Grid, cell_of, rewritten
from .options import ReadOptions
from .outline import Outline
from .rows import Cells

_HEAD_ROWS = 2000


class SheetGrid(Grid):
    def __init__(self, path: Path, sheet: str, rows: list[Cells], options: ReadOptions) -> None:
        self._path, self._sheet = path, sheet
        self._outline = Outline.of(rows, options.header_row)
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
        return code + outline.trim_python


def sheets(path: Path, options: ReadOptions) -> dict[str, Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    grids: dict[str, Grid] = {}
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            for name in workbook.sheet_names:
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                cells = sheet.to_python(skip_empty_area=False)
                rows: list[Cells] = [list(map(cell_of, row)) for row in cells]
                if any(cell.strip() for row in rows for cell in row):
                    grids[name] = SheetGrid(path, name, rows, options)
    except CalamineError as error:
        raise InputError(f"it isn't a workbook that can be opened ({first_line(error)})") from None
    if not grids:
        raise InputError("it is empty")
    return grids

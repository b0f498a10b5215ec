"""Works out each column's format from the cells seen so far. It never guesses between two."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ..schema import Kind
from .dates import EITHER_ORDER, date_format, written_date
from .formats import SPACES, SPREADSHEET_ERRORS, Blank, Boolean, Format, Text
from .numbers import CODE, EITHER_MARK, PLAIN, PLAIN_WHOLE, dressed_format, plain_format, written
from .options import ReadOptions

_WORDS_FOR_MISSING = {"na", "n/a", "nan", "null", "\\n", "<na>"}
# Among numbers or dates these mean "no value". Among words they may be values: NA is Namibia.
_MARKS_FOR_MISSING = _WORDS_FOR_MISSING | {
    *("none", "nil", "nat", "n.a.", "missing", "unknown", "-", "--", "\u2013", "—", ".", "..", "?"),
    *("0000-00-00", "0000-00-00 00:00:00"),
}
_MOSTLY = 0.9
_FORMULA = re.compile(r"=.*\b[A-Z]{1,3}(?:\$?\d|\w*\()")


@dataclass
class Evidence:
    cells: Counter[str]
    rejected: set[str] = field(default_factory=set)
    """Cells that look right but that the engine can't read, such as 2023-02-30."""


@dataclass(frozen=True)
class _Conventions:
    """What settles a column that could be read in two ways."""

    day_first: frozenset[bool] = frozenset()
    marks: frozenset[str] = frozenset()


def is_missing(cell: str) -> bool:
    """Whether a cell, if it stands among numbers or dates, means that there is no value."""
    text = cell.strip(SPACES)
    return not text or text.lower() in _MARKS_FOR_MISSING or text in SPREADSHEET_ERRORS


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date."""
    return bool(PLAIN.fullmatch(cell) or written(cell) or written_date(cell))


def infer_formats(
    columns: Sequence[Evidence], options: ReadOptions, delimiter: str
) -> list[Format]:
    """An empty delimiter stands for a workbook or JSON, where a number's point is a point."""
    readers = [_Reader(column, options, delimiter) for column in columns]
    formats = [reader.format(_Conventions()) for reader in readers]
    shared = _Conventions(
        frozenset(order for reader in readers for order in reader.shown.day_first),
        frozenset(mark for reader in readers for mark in reader.shown.marks),
    )
    return [
        reader.format(shared) if reader.is_open else found
        for reader, found in zip(readers, formats, strict=True)
    ]


class _Reader:
    def __init__(self, evidence: Evidence, options: ReadOptions, delimiter: str) -> None:
        self._evidence, self._options, self._delimiter = evidence, options, delimiter
        self._seen = [cell for cell in evidence.cells if cell]
        self._cells = [c for c in self._seen if not (is_missing(c) or c.strip() in options.missing)]
        self._missing = tuple(sorted({*self._seen, *options.missing} - {*self._cells, ""}))
        self.shown = _Conventions()
        """What this column shows of the file's conventions."""
        self.is_open = False
        """Whether other columns have a say in how this one is read."""

    def format(self, shared: _Conventions) -> Format:
        cells = self._cells
        if not cells:
            # A column of nothing but NA is empty. One of "None" or "unknown" holds words.
            words = [
                c for c in self._seen if c.strip().lower() in ("none", "nil", "unknown", "missing")
            ]
            return self._text() if words else self._with_missing(Blank())
        if all(cell.strip().lower() in ("true", "false") for cell in cells):
            return self._with_missing(Boolean(is_plain=False))
        if any(map(CODE.fullmatch, cells)) and not any("." in c or "," in c for c in cells):
            return self._text(remark="was read as text, to keep its codes whole")
        if self._evidence.rejected:
            return self._text_with_problem()
        return self._numbers(shared) or self._dates(shared) or self._text_with_problem()

    def _numbers(self, shared: _Conventions) -> Format | None:
        cells, mark = self._cells, self._options.decimal
        plain = plain_format(cells)
        if plain and plain.kind == "integer":
            return self._with_missing(plain)
        if plain and not all(re.fullmatch(EITHER_MARK, cell) for cell in cells):
            self.shown = _Conventions(marks=frozenset("."))
            return self._with_missing(plain) if mark != "," or not self._delimiter else None
        if plain and not any("." in cell for cell in cells):
            return self._with_missing(plain)
        if not all(map(written, cells)):
            return None
        numbers = [number for cell in cells if (number := written(cell))]
        units = {n.unit for n in numbers if n.unit or n.body != "0"}
        if len(units - {""}) > 1 or units == {"", "%"}:
            names = " and ".join(repr(unit) if unit else "none" for unit in sorted(units)[:3])
            return self._text(kind="text", problem=f"mixes units: {names}")
        marks = frozenset.intersection(*(number.marks for number in numbers))
        if len(marks) == 1:
            self.shown = _Conventions(marks=marks)
        if mark:
            marks &= {mark}
        elif len(marks) == 2 and (
            example := next((c for c in cells if re.search("[0-9][.,][0-9]", c)), "")
        ):
            self.is_open = True
            is_usual = self._delimiter == "," or (self._delimiter != ";" and "," not in example)
            marks = shared.marks | ({"."} if is_usual else set())
            if len(marks) != 1:
                problem = (
                    f"has numbers such as {example!r}, where the mark could be a decimal or a "
                    "thousands one: say which is the decimal mark with --decimal"
                )
                return self._text(kind="number", problem=problem, undecided=EITHER_MARK)
        if not marks:
            return self._text(
                kind="number", problem="has numbers that don't share one decimal mark"
            )
        mark = "." if "." in marks else ","
        if plain and mark == ".":
            return self._with_missing(plain)
        return self._with_missing(dressed_format(numbers, mark, max(units, default="")))

    def _dates(self, shared: _Conventions) -> Format | None:
        if not all(map(written_date, self._cells)):
            return None
        dates = {date for cell in self._cells if (date := written_date(cell))}
        orders = frozenset(date.day_first for date in dates if date.day_first is not None)
        if len(orders) > 1:
            return self._text(kind="date", problem="mixes day-first and month-first dates")
        self.shown = _Conventions(day_first=orders)
        if not orders and any(date.has_two_orders for date in dates):
            self.is_open, chosen = True, self._options.day_first
            orders = shared.day_first if chosen is None else frozenset([chosen])
            if len(orders) != 1:
                problem = (
                    f"has dates such as {self._cells[0]!r}, where the day or the month could be "
                    "first: say which with --day-first or --month-first"
                )
                return self._text(kind="date", problem=problem, undecided=EITHER_ORDER)
        return self._with_missing(date_format(dates, day_first=True in orders))

    def _text_with_problem(self) -> Text:
        """Text. Where most cells are numbers or dates, it can't be used as if all were."""
        counts, tried = self._evidence.cells, self._cells[:300] + self._cells[300:][-60:]
        odd = [c for c in tried if c in self._evidence.rejected or not is_value(c)]
        share = 1 - sum(counts[cell] for cell in odd) / sum(counts[cell] for cell in tried)
        if odd and not self._delimiter and all(map(_FORMULA.match, odd)):
            problem = (
                f"holds formulas that were never calculated, such as {odd[0][:60]!r}: "
                "open the file in a spreadsheet and save it"
            )
            return self._text(kind="number", problem=problem)
        if share < 0.5:
            return self._text()
        usual = [cell for cell in tried if cell not in odd]
        odd = odd or [cell for cell in self._cells if not is_value(cell)]
        kind: Kind = "date" if written_date(usual[0]) else "number"
        odd = odd or [cell for cell in self._cells if bool(written_date(cell)) != (kind == "date")]
        problem = (
            f"holds {kind}s, but also {(odd or usual)[0][:60]!r}: correct such cells, "
            "or count them as missing with --missing"
        )
        kind = "integer" if all(map(PLAIN_WHOLE.fullmatch, usual)) else kind
        return self._text(kind=kind if share >= _MOSTLY else "text", problem=problem)

    def _text(
        self, kind: Kind = "text", problem: str | None = None, undecided: str = "", remark: str = ""
    ) -> Text:
        given = set(self._options.missing)
        missing = self._missing if undecided else tuple(sorted(given | {
            cell for cell in self._seen if cell.strip() in given | SPREADSHEET_ERRORS
        }))  # fmt: skip
        cells = [cell for cell in self._seen if cell not in missing]
        tidied = {unicodedata.normalize("NFC", cell.strip(SPACES)) for cell in cells}
        return Text(
            kind=kind,
            problem=problem,
            undecided=undecided,
            missing=missing,
            is_plain=tidied == set(cells),
            remark=remark
            or (f"was read as text: it {problem}" if problem else _text_remark(tidied)),
        )

    def _with_missing(self, found: Format) -> Format:
        marks = [
            repr(cell.strip())
            for cell in self._missing
            if cell.strip() and cell in self._evidence.cells
        ]
        remarks = [
            found.remark,
            f"has {', '.join(dict.fromkeys(marks))} read as missing" if marks else "",
        ]
        return replace(
            found,
            missing=self._missing,
            remark=", and ".join(filter(None, remarks)),
            is_plain=found.is_plain and not self._missing,
        )


def _text_remark(cells: Collection[str]) -> str:
    """Point out values that the user may not have meant as they stand."""
    spellings: dict[str, str] = {}
    for cell in sorted(cells):
        if cell.lower() in _WORDS_FOR_MISSING:
            return f"has {cell!r}, which was kept as a value: --missing makes it a missing one"
        other = spellings.setdefault(
            unicodedata.normalize("NFKC", cell).casefold().rstrip("."), cell
        )
        if other != cell:
            return f"has both {other[:40]!r} and {cell[:40]!r}, which count as different values"
    return ""

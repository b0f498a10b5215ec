"""Finds the table among a file's rows: below any title, and above any totals or footnotes."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from ..errors import InputError
from ..query.text import numbered
from ..wording import counted
from .formats import SPACES
from .header import Study
from .inference import is_value
from .rows import Cells, filled, padded
from .totals import Totals, has_total_label, is_statistic

MOST_COLUMNS = 5000
_ROWS_STUDIED = 100
_MOST_FOOTER_ROWS = 12
_NOTE = re.compile(r"(?i)```|sources?:|notes?:|\(\d+ rows?\b")


@dataclass
class Outline:
    """Where the header and the data start, going by a file's first rows."""

    names: list[str]
    header: Cells
    """The header as the file has it, or nothing if it has none."""
    header_index: int
    start: int
    notes: list[str] = field(default_factory=list)
    body_notes: list[str] = field(default_factory=list)
    trim_python: str = ""
    """The pandas methods that leave out what `body` did."""

    @classmethod
    def of(cls, rows: Sequence[Cells], header_row: int | None) -> "Outline":
        if not any(map(filled, rows)):
            raise InputError("it is empty")
        if header_row and header_row > len(rows):
            raise InputError(f"it has no row {header_row} to take as the header")
        study = Study(rows[: (header_row or 0) + _ROWS_STUDIED])
        index, has_header = (
            study.header() if header_row is None else (max(header_row - 1, 0), header_row > 0)
        )
        header, start = rows[index] if has_header else [], index + has_header
        notes = []
        if above := [row for row in rows[:index] if filled(row)]:
            notes.append(
                f"{counted(len(above), 'row')} above the table, from {_quote(above[0])}, left out"
            )
        if not has_header and header_row is None:
            notes.append(
                "The first row was read as data, not as a header: --header-row 1 makes it one"
            )
        roles = {"a rule": study.is_rule, "units": study.is_units}
        for row in rows[start : start + len(roles)] if has_header else ():
            if not (role := next((role for role, fits in roles.items() if fits(row)), None)):
                break
            notes.append(
                f"The row below the header, {_quote(row)}, was taken for {role} and left out"
            )
            del roles[role]
            start += 1
        if has_header and study.has_row_names(header):
            header = ["", *header]
            notes.append(
                "The header is one name short, so the first column was taken for row names"
            )
        # Beyond the header, only empty fields are allowed for.
        spare = study.width if has_header and study.is_empty_after(len(header)) else 0
        width = max(len(header or rows[index]), spare)
        if width > MOST_COLUMNS:
            raise InputError(f"it has {width:,} columns, and the limit is {MOST_COLUMNS:,}")
        given = [re.sub(r"[\0\ufeff]", "", cell).strip(SPACES) for cell in padded(header, width)]
        names = numbered(name or f"column{place}" for place, name in enumerate(given, 1))
        if renamed := [new for old, new in zip(given, names, strict=True) if old and old != new]:
            notes.append(f"Repeated column names were numbered: {', '.join(renamed[:5])}")
        return cls(names, header, index, start, notes)

    def is_unnamed(self, place: int) -> bool:
        return bool(self.header) and not "".join(self.header[place : place + 1]).strip(SPACES)

    def body(self, rows: Iterable[Cells], *, is_whole: bool = True) -> Iterator[Cells]:
        """The data rows, each as wide as the header. Whatever is left out goes in the notes."""
        width, counts = len(self.names), Counter[str]()
        held: deque[tuple[Cells, bool]] = deque()
        sums, after_gap = Totals(), False
        for number, row in enumerate(islice(rows, self.start, None), self.start + 1):
            if (
                not (row and row[0].strip(SPACES))
                and not filled(row)
                and not (width == 1 and row == [""])
            ):
                # A blank line is no row, unless one column is all that a row has.
                counts["empty"] += bool(row) or width == 1
                after_gap = True
                continue
            if len(row) > width and filled(row[width:]):
                raise InputError(
                    f"row {number} has {len(row)} fields where the header has {width}: "
                    f"{_quote(row)}. Put quotes round cells that hold the delimiter, "
                    "or set --delimiter or --header-row"
                )
            held.append((row, after_gap))
            after_gap = False
            if len(held) > _MOST_FOOTER_ROWS:
                yield self._data(held.popleft()[0], counts, sums)
        footer = self._footer(held, sums) if is_whole else []
        yield from (self._data(row, counts, sums) for row, _ in held)
        self.body_notes = [
            f"The row below the table, {_quote(row)}, was left out" for row in footer
        ]
        if is_whole and held and is_statistic(last := held[-1][0]):
            self.body_notes.append(f"The last row, {_quote(last)}, was counted as data")
        if counts["empty"]:
            self.body_notes.append(f"{counted(counts['empty'], 'empty row')} left out")
        if counts["short"]:
            self.body_notes.append(
                f"{counted(counts['short'], 'row')} ended early: the rest is missing"
            )
        self.trim_python = '.replace(r"^\\s*$", None, regex=True).dropna(how="all")' * bool(
            counts["empty"]
        ) + f".iloc[:-{len(footer)}]" * bool(footer)

    def may_end_in_footer(self, last_rows: Sequence[Cells]) -> bool:
        """If all these rows are empty, a footer may lie above them."""
        rows = [row for row in last_rows if filled(row)][-1:]
        return all(
            filled(row) < min(2, len(self.names)) or has_total_label(row) or is_statistic(row)
            for row in rows
        )

    def _data(self, row: Cells, counts: Counter[str], sums: Totals) -> Cells:
        sums.add(row)
        if len(row) == len(self.names):
            return row
        counts["short"] += len(row) < len(self.names) and not self.is_unnamed(len(self.names) - 1)
        return padded(row, len(self.names))

    def _footer(self, held: deque[tuple[Cells, bool]], sums: Totals) -> list[Cells]:
        """Take notes and a totals row off the end of the rows held back."""
        width, footer = len(self.names), list[Cells]()
        lone = 0
        while lone < len(held) - 1 and _may_be_note(held[-1 - lone][0]):
            lone += 1
        # A lone cell is a note if it is set off from the table. Otherwise it is a row with gaps.
        for count in range(lone if width > 1 else 0, 0, -1):
            row, after_gap = held[-count]
            if after_gap or (len(row) == 1 and width > 2) or _NOTE.match(row[0]):
                footer += reversed([held.pop()[0] for _ in range(count)])
                break
        rows = [row for row, _ in held]
        last = len(rows) - 1
        while last > 0 and is_statistic(rows[last]):
            last -= 1
        if last > 0 and sums.is_total(rows[last], rows[:last]):
            footer[:0] = reversed([held.pop()[0] for _ in rows[last:]])
        return footer


def _may_be_note(row: Cells) -> bool:
    return filled(row) == 1 and bool(_NOTE.match(row[0]) or not is_value(row[0]))


def _quote(row: Cells) -> str:
    text = ", ".join(cell.strip() for cell in row if cell.strip())
    return repr(text if len(text) <= 60 else text[:57] + "...")

"""Finds the table among a file's rows: below any title, and above any totals or footnotes."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice

from ..errors import InputError
from ..query.text import numbered
from ..wording import counted
from .formats import SPACES
from .header import Study
from .inference import is_missing, is_value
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
    is_chosen: bool = False
    """Whether the user named the header's row, which settles which of two tables is meant."""
    body_notes: list[str] = field(default_factory=list)
    trim_python: str = ""
    """The pandas methods that leave out what `body` did."""
    has_rows_like_data: bool = False
    """Whether `body` left out subtotals or another table, which only it can tell from data."""

    @classmethod
    def of(cls, rows: Sequence[Cells], header_row: int | None) -> "Outline":
        if not any(map(filled, rows)):
            raise InputError("it is empty")
        top = max((header_row or 0) - 1, 0)
        studied = rows[top : top + _ROWS_STUDIED]
        if header_row and not any(map(filled, studied)):
            raise InputError(f"it has no row {header_row} to take as the header")
        study = Study(studied)
        index, has_header = study.header() if header_row is None else (top, header_row > 0)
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
        return cls(names, header, index, start, notes, is_chosen=header_row is not None)

    def is_unnamed(self, place: int) -> bool:
        return bool(self.header) and not "".join(self.header[place : place + 1]).strip(SPACES)

    @cached_property
    def headings(self) -> dict[int, list[str]]:
        """By place, the cells of a repeated header. A file's byte-order mark is repeated too."""
        found = {place: [cell] for place, cell in enumerate(self.header) if cell.strip(SPACES)}
        # A lone name or a row of numbers could just as well be data.
        if len(found) < 2 or all(is_value(self.header[place]) for place in found):
            return {}
        first = self.header[0]
        return found | {0: [first, f"\ufeff{first}", f'\ufeff"{first}"']}

    def is_header(self, row: Cells) -> bool:
        for place, cells in self.headings.items():
            if place >= len(row) or row[place] not in cells:
                return False
        return bool(self.headings)

    def body(self, rows: Iterable[Cells], *, is_whole: bool = True) -> Iterator[Cells]:
        """The data rows, each as wide as the header. Whatever is left out goes in the notes."""
        width, sums, short = len(self.names), Totals(), 0
        repeats, subtotals = list[int](), dict[int, Cells]()
        self.body_notes, self.trim_python = [], ""
        for place, row in enumerate(self._above_footer(rows, sums, is_whole)):
            if self.is_header(row):
                repeats.append(place)
                sums.start_group()
            elif sums.is_subtotal(row):
                subtotals[place] = row
                sums.start_group()
            else:
                sums.add(row)
                short += len(row) < width and not self.is_unnamed(width - 1)
                yield row if len(row) == width else padded(row, width)
        if repeats:
            self.body_notes.append(f"{counted(len(repeats), 'row')} repeating the header left out")
        if subtotals:
            self.has_rows_like_data = True
            count, first = counted(len(subtotals), "row"), subtotals[min(subtotals)]
            self.body_notes.append(f"{count} of subtotals, from {_quote(first)}, left out")
        if short:
            self.body_notes.append(f"{counted(short, 'row')} ended early: the rest is missing")
        if places := sorted([*repeats, *subtotals]):
            self.trim_python += f".reset_index(drop=True).drop(index={places})"

    def _above_footer(self, rows: Iterable[Cells], sums: Totals, is_whole: bool) -> Iterator[Cells]:
        """The rows that aren't empty. The last few are held back, since they may be a footer."""
        width, empty, kept = len(self.names), 0, 0
        held: deque[tuple[Cells, bool]] = deque()
        after_gap, is_double_spaced, is_cut, last_number = False, True, False, 0
        for number, row in enumerate(islice(rows, self.start, None), self.start + 1):
            if (
                not (row and row[0].strip(SPACES))
                and not filled(row)
                and not (width == 1 and row == [""])
            ):
                # A blank line is no row, unless one column is all that a row has.
                empty += bool(row) or width == 1
                after_gap = True
                continue
            if len(row) > width and filled(row[width:]):
                raise InputError(
                    f"row {number} has {len(row)} fields where the header has {width}: "
                    f"{_quote(row)}. Put quotes round cells that hold the delimiter, "
                    "or set --delimiter or --header-row"
                )
            if not is_double_spaced and held[-1][1] and self._heads(held[-1][0], row):
                self._leave_out_table(held.pop()[0], last_number)
                is_cut = True
                break
            held.append((row, after_gap))
            is_double_spaced, last_number = is_double_spaced and after_gap, number
            # A title is set off by a gap, and so is the header below it.
            after_gap = after_gap and filled(row) == 1
            if len(held) > _MOST_FOOTER_ROWS:
                kept += 1
                yield held.popleft()[0]
        footer = self._footer(held, sums) if is_whole or is_cut else []
        yield from (row for row, _ in held)
        self.body_notes += [
            f"The row below the table, {_quote(row)}, was left out" for row in footer
        ]
        if is_whole and held and is_statistic(last := held[-1][0]):
            self.body_notes.append(f"The last row, {_quote(last)}, was counted as data")
        if empty:
            self.body_notes.append(f"{counted(empty, 'empty row')} left out")
            self.trim_python += '.replace(r"^\\s*$", None, regex=True).dropna(how="all")'
        if is_cut or footer:
            self.trim_python += f".iloc[:{kept + len(held) if is_cut else -len(footer)}]"

    def _leave_out_table(self, header: Cells, number: int) -> None:
        if not self.is_chosen:
            raise InputError(
                f"a second table starts at row {number}, {_quote(header)}: choose one with "
                f"--header-row {self.header_index + 1 if self.header else 0} or --header-row "
                f"{number}. If that row is data, remove the gap above it"
            )
        self.has_rows_like_data = True
        self.body_notes.append(f"The table from row {number}, {_quote(header)}, was left out")

    def _heads(self, row: Cells, below: Cells) -> bool:
        """Whether a row other than the header has only words, and some stand over values."""
        under = [b for a, b in zip(row, below, strict=False) if not is_missing(a)]
        is_wordy = len(under) > 1 and not any(map(is_value, row))
        return is_wordy and any(map(is_value, under)) and not self.is_header(row)

    def may_end_in_footer(self, last_rows: Sequence[Cells]) -> bool:
        """If all these rows are empty, a footer may lie above them."""
        rows = [row for row in last_rows if filled(row)][-1:]
        return all(
            filled(row) < min(2, len(self.names)) or has_total_label(row) or is_statistic(row)
            for row in rows
        )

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

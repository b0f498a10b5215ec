"""Recognises the header, and a rule or a row of units below it."""

import re
from collections import Counter
from collections.abc import Sequence

from .inference import is_missing, is_value
from .numbers import written
from .rows import Cells, filled, padded

_YEAR = re.compile(r"(?:1[89]|20)\d\d")
_RULE = re.compile(r"[-\u2013\u2014=:+|\s]+")


class Study:
    """What a file's first rows show of its columns."""

    def __init__(self, rows: Sequence[Cells]) -> None:
        self._rows = rows
        present = [row for row in rows if filled(row)]
        self._top, self._lower = present[0], present[len(present) // 2 :]
        self.width = Counter(map(len, self._lower)).most_common(1)[0][0]
        columns = zip(*(padded(row, self.width) for row in self._lower), strict=True)
        values = [[cell for cell in column if not is_missing(cell)] for column in columns]
        self._used = sum(map(bool, values))
        self._typed = [
            p for p, cells in enumerate(values) if 2 * sum(map(is_value, cells)) > len(cells)
        ]

    def header(self) -> tuple[int, bool]:
        """The index of the table's first row, and whether that row is a header."""
        wide = [i for i, row in enumerate(self._rows) if self._is_wide(row)]
        if not wide:
            return next(i for i, row in enumerate(self._rows) if filled(row)), True
        first_data = next((i for i in wide if self._is_data(self._rows[i])), None)
        if first_data is None or (not self._typed):
            return wide[0], True
        # Export details such as "Saved,2024-01-31" can pass for data, but a fuller row follows.
        first_full = next((i for i in wide if filled(self._rows[i]) >= self._used), first_data)
        is_wordy = not any(map(is_value, self._rows[first_full]))
        end = first_full + 1 if is_wordy and not any(i < first_data for i in wide) else first_data
        if not (above := [i for i in wide if i < end]):
            return first_data, False
        return max(above, key=lambda i: len({c for c in self._rows[i] if not is_missing(c)})), True

    def has_row_names(self, header: Cells) -> bool:
        """R writes each row's name first, and no heading for that column."""
        is_short = len(header) == self.width - 1 and not self.is_empty_after(len(header))
        is_even = all(len(row) == self.width for row in self._lower)
        return is_short and is_even and len({row[0] for row in self._lower}) == len(self._lower)

    def is_empty_after(self, place: int) -> bool:
        return not any(filled(row[place:]) for row in self._lower)

    def is_rule(self, row: Cells) -> bool:
        """Dashes that underline the header. In a lone column, one dash is a missing value."""
        text = "".join(row).strip()
        return bool(_RULE.fullmatch(text)) and (self.width > 1 or len(text) > 2)

    def is_units(self, row: Cells) -> bool:
        typed = [
            cell.strip()
            for place in self._typed
            for cell in row[place : place + 1]
            if not is_missing(cell)
        ]
        if not typed or any(len(cell) > 16 or re.search(r"(?<![a-z^])\d", cell) for cell in typed):
            return False
        is_bracketed = all(re.fullmatch(r"[(\[].*[)\]]", cell) for cell in typed)
        rest = sum(not is_missing(cell) for cell in row) - len(typed)
        return is_bracketed or len(typed) > 1 or (not rest and self._used > 1)

    def _is_wide(self, row: Cells) -> bool:
        is_under_index = (
            len(row) >= self.width
            and row
            and not row[0].strip()
            and filled(row) == self._used - 1 > 0
        )
        return bool(is_under_index) or (
            2 * filled(row) > self._used and not row[0].startswith(("# ", "```"))
        )

    def _is_data(self, row: Cells) -> bool:
        cells = {p: row[p].strip() for p in self._typed if p < len(row) and not is_missing(row[p])}
        values = {place: cell for place, cell in cells.items() if self._is_like_below(place, cell)}
        # In the top row, one word over a column of numbers marks a header: "dose, 10, 20".
        needed = len(cells) if row is self._top else len(cells) // 2 + 1
        return len(values) >= max(needed, 1) and not self._are_headings(values)

    def _is_like_below(self, place: int, cell: str) -> bool:
        """The heading "2020 sales" reads as a number with a unit, but not with the column's."""
        if not ((number := written(cell)) and number.unit):
            return is_value(cell)
        return any(number.unit in "".join(row[place : place + 1]) for row in self._lower)

    def _are_headings(self, values: dict[int, str]) -> bool:
        """Years, dates or 0, 1, 2 can head columns of other numbers."""
        numbers = list(values.values())
        if len(numbers) > 2 and numbers in (
            [str(n + start) for n in range(len(numbers))] for start in (0, 1)
        ):
            return True
        below = ["".join(row[place : place + 1]).strip() for place in values for row in self._lower]
        return all(map(_is_period, numbers)) and 2 * sum(map(_is_period, below)) < len(below)


def _is_period(cell: str) -> bool:
    return bool(_YEAR.fullmatch(cell)) or (is_value(cell) and not written(cell))

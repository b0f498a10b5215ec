"""Recognises rows of totals and subtotals."""

import re
from math import isclose

from .numbers import written
from .rows import Cells, filled

_TOTAL = re.compile(r"(?i)(?:grand )?(?:totals?|sum|summe|gesamt|totale|totaal|итого|合计|合計)\b")
_SUBTOTAL = re.compile(r"(?i)(.*?)[ -]*total(?: for)?:? ?(.*)")
_STATISTIC = re.compile(r"(?i)average|avg\.?|mean|median|min(?:imum)?|max(?:imum)?|count")


class Totals:
    """Tells a totals row from a last row about the oil company Total."""

    _MOST_KEPT = 50_000

    def __init__(self) -> None:
        self._rows: list[Cells] = []
        self._group: list[Cells] = []

    def add(self, row: Cells) -> None:
        if len(self._rows) < self._MOST_KEPT:
            self._rows.append(row)
        if len(self._group) < self._MOST_KEPT:
            self._group.append(row)

    def start_group(self) -> None:
        self._group = []

    def is_subtotal(self, row: Cells) -> bool:
        """Whether a row such as "North Total" adds up its group, or "Grand Total" all of them."""
        if "total" not in "".join(row[:3]).lower() or not self._rows:
            return False
        if not (label := next(filter(None, map(_SUBTOTAL.fullmatch, row[:3])), None)):
            return False
        name = "".join(label.groups()).strip()
        above = self._rows if name.lower() == "grand" else self._group or self._rows
        if name:
            is_labelled = name.lower().startswith(("sub", "grand")) or name in above[0]
        else:
            # With no gaps and no subtotal just above, it is a category: Men, Women, Total.
            is_labelled = not self._group or filled(row) < min(map(filled, above))
        return is_labelled and any(_sums(row, above, fewest=1))

    def is_total(self, row: Cells, just_above: list[Cells]) -> bool:
        above, is_labelled = self._rows + just_above, has_total_label(row)
        if not is_labelled and (row[0].strip() or len(above) < 3):
            return False
        # "Total sales" must add up to count, since "Total Recall" could be a film.
        is_bare = any(_TOTAL.fullmatch(cell.strip(" :")) for cell in row[:3])
        if len(above) > self._MOST_KEPT:
            return is_bare
        adds_up = _sums(row, above, fewest=2)
        always = [all("".join(o[p : p + 1]).strip() for o in above) for p in range(len(above[0]))]
        has_gaps = any(full and not cell.strip() for full, cell in zip(always, row, strict=False))
        if is_labelled:
            # An uncalculated sum can't be checked, but it is a formula below a column of values.
            has_formula = any(
                cell.startswith("=") and not first.startswith("=")
                for cell, first in zip(row, above[0], strict=False)
            )
            return any(adds_up) or has_formula or (is_bare and has_gaps)
        return always[0] and any(adds_up) and all(adds_up) and len(adds_up) == filled(row)


def _sums(row: Cells, above: list[Cells], fewest: int) -> list[bool]:
    """For each number in a row, whether it is the sum of at least `fewest` numbers above it."""
    return [
        _adds_up(cell, ["".join(other[place : place + 1]) for other in above], fewest)
        for place, cell in enumerate(row)
        if written(cell)
    ]


def _adds_up(total: str, cells: list[str], fewest: int) -> bool:
    whole = written(total)
    parts = [
        (number, bool(re.search("^[^0-9]*[-\u2212(]|-$", c)))
        for c in cells
        if (number := written(c))
    ]
    marks = whole.marks.intersection(*(number.marks for number, _ in parts)) if whole else ()
    return bool(whole) and any(
        isclose(
            whole.value(m),
            abs(sum(-n.value(m) if minus else n.value(m) for n, minus in parts)),
            rel_tol=1e-4,
        )
        and sum(n.value(m) > 0 for n, _ in parts) >= fewest
        for m in marks
        if whole
    )


def is_statistic(row: Cells) -> bool:
    """Whether a row is labelled like those that a spreadsheet has beside its totals."""
    return bool(_STATISTIC.fullmatch(row[0].strip(" :"))) and any(map(written, row[1:]))


def has_total_label(row: Cells) -> bool:
    return any(_TOTAL.match(cell.strip()) for cell in row[:3])

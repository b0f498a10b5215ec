"""One column's exact summary, as the profile and an editor's hover show it."""

from dataclasses import dataclass, field

from .answer import Cell
from .figures.groups import Extent, bin_counts, default_bins, finite
from .plan import Term
from .query.aggregation import Aggregation
from .query.fields import Field
from .query.relation import Relation
from .rendering import cell_text

_BARS = " ▁▂▃▄▅▆▇█"
_MOST_BINS = 24
_COMMONEST = 6


@dataclass
class ColumnProfile:
    term: Term
    rows: int
    present: int
    distinct: int
    figures: dict[str, Cell] = field(default_factory=dict)
    """Those that suit its kind, of min, median, mean, max, std and skewness."""
    span: tuple[float, float] = (0, 1)
    bins: list[int] = field(default_factory=list)
    commonest: list[tuple[Cell, int]] = field(default_factory=list)

    @property
    def is_unique(self) -> bool:
        return self.distinct == self.present > 1

    @property
    def missing_share(self) -> float | None:
        return 1 - self.present / self.rows if self.rows else None

    @property
    def sparkline(self) -> str:
        counts = self.bins or [count for _, count in self.commonest]
        return "".join(_BARS[-(-8 * count // (max(counts) or 1))] for count in counts)

    @property
    def summary(self) -> str:
        shown = {name: cell_text(cell) for name, cell in self.figures.items() if cell is not None}
        if "min" in shown:
            middle = [
                f"{name} {shown[name]}" for name in ("median", "mean", "std") if name in shown
            ]
            return ", ".join([f"{shown['min']} to {shown['max']}", *middle])
        if self.is_unique:
            return f"all different, such as {cell_text(self.commonest[0][0])[:30]}"
        return ", ".join(
            f"{cell_text(v)[:24]} {n / self.present:.0%}" for v, n in self.commonest[:3]
        )


def profile_column(rows: Relation, term: Term, count: int) -> ColumnProfile:
    profile = _categories if term.kind in ("text", "boolean") else _measures
    return profile(rows, term, count)


def _categories(rows: Relation, term: Term, count: int) -> ColumnProfile:
    x = rows.columns[term]
    values = Aggregation(rows).select(["COUNT(*)"], by=[x], where=f"{x} IS NOT NULL")
    found = values.fetch(
        f"SELECT _0, _1, SUM(_1) OVER (), COUNT(*) OVER () FROM {values.name} "
        f"ORDER BY _1 DESC, _0 LIMIT {_COMMONEST}"
    )
    present, distinct = found[0][2:] if found else (0, 0)
    cells = Field.of(term).cells([row[0] for row in found])
    commonest = [(cell, row[1]) for cell, row in zip(cells, found, strict=True)]
    return ColumnProfile(term, count, int(present), distinct, commonest=commonest)


def _measures(rows: Relation, term: Term, count: int) -> ColumnProfile:
    x, groups = rows.columns[term], Aggregation(rows)
    counts = [f"COUNT({x})", f"COUNT(DISTINCT {x})"]
    number = groups.number(term)
    usable = f"CASE WHEN {finite(number)} THEN {number} END"
    figures = {Field("min", term.kind): f"MIN({x})", Field("max", term.kind): f"MAX({x})"}
    if term.kind != "date":
        figures |= {
            Field("median"): groups.quantile(number, 0.5),
            Field("mean"): f"AVG({number})",
            Field("std"): f"SQRT({groups.variance(usable)})",
            Field("skewness"): groups.skewness(usable),
        }
    [(present, distinct, low, high, *values)] = groups.fetch(
        [*counts, f"MIN({usable})", f"MAX({usable})", *figures.values()]
    )[()]
    cells = {name.name: name.cells([value])[0] for name, value in zip(figures, values, strict=True)}
    found = ColumnProfile(term, count, present, distinct, cells)
    if low is not None:
        low, high, bins = default_bins(
            Extent(present, low, high), term.kind == "integer", _MOST_BINS
        )
        found.span = low, high
        found.bins = bin_counts(Aggregation(rows), number, low, high, bins)[()]
    return found

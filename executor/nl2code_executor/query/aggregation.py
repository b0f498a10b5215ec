"""Aggregates by group, including those that need ranks or an earlier pass over the rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..plan import Term
from .fields import days_sql
from .relation import Relation
from .session import Row
from .text import double, literal, literals

_SHARE_MARGIN = 1e-12


@dataclass
class _Pass:
    per_group: bool
    expressions: dict[str, str] = field(default_factory=dict)


class Aggregation:
    """Each method returns SQL for use in the final `select`, and notes the passes that it needs."""

    def __init__(self, rows: Relation) -> None:
        self.rows = rows
        self._passes: list[_Pass] = []
        self._aliases: dict[str, str] = {}

    def column(self, term: Term) -> str:
        return self.rows.columns[term]

    def number(self, term: Term) -> str:
        column = self.column(term)
        if term.kind == "date":
            return days_sql(column)
        return column if term.kind == "number" else double(column)

    def paired(self, *terms: Term) -> list[str]:
        """The terms as numbers, missing wherever any one of them is."""
        present = " AND ".join(f"{self.column(term)} IS NOT NULL" for term in terms)
        return [f"CASE WHEN {present} THEN {self.number(term)} END" for term in terms]

    def per_group(self, aggregate: str) -> str:
        """A column that gives each row its group's aggregate."""
        return self._add(aggregate, per_group=True)

    def window(self, function: str, x: str, *, by_value: bool = False) -> str:
        """A window function over a group's rows that have `x`: in its order, or value by value."""
        partition = ", ".join([*self.rows.keys, x if by_value else f"{x} IS NULL"])
        order = "" if by_value else f" ORDER BY {x} NULLS FIRST"
        return self._add(f"{function} OVER (PARTITION BY {partition}{order})", per_group=False)

    def rank(self, x: str) -> str:
        return self.window("ROW_NUMBER()", x)

    def average_rank(self, x: str) -> str:
        """Ties share the mean of their ranks."""
        ranks = f"{self.window('RANK()', x)} + {self.window('COUNT(*)', x)}"
        return f"CASE WHEN {x} IS NOT NULL THEN {double(ranks)} / 2 END"

    def centred(self, x: str) -> str:
        return f"({x} - {self.per_group(f'AVG({x})')})"

    def comoment(self, x: str, y: str) -> str:
        """The sum of products about the means, less the error that rounding left in those."""
        dx, dy = self.centred(x), self.centred(y)
        return f"(SUM({dx} * {dy}) - SUM({dx}) * SUM({dy}) / NULLIF(COUNT({x}), 0))"

    def variance(self, x: str) -> str:
        if self.rows.session.has_moments:
            return f"VAR_SAMP({x})"
        return f"ABS({self.comoment(x, x)} / NULLIF(COUNT({x}) - 1, 0))"

    def correlation(self, x: str, y: str) -> str:
        """Pearson's r of two expressions that are missing in the same rows."""
        if self.rows.session.has_moments:
            r = f"CORR({x}, {y})"
        else:
            spreads = f"SQRT({self.comoment(x, x)}) * SQRT({self.comoment(y, y)})"
            r = f"{self.comoment(x, y)} / ({spreads})"
        return f"CASE WHEN {varies(x)} AND {varies(y)} THEN {r} END"

    def skewness(self, x: str) -> str:
        """Adjusted for the sample's size, as in pandas."""
        n, m2, m3 = double(f"COUNT({x})"), self._moment(x, 2), self._moment(x, 3)
        value = f"SQRT({n} * ({n} - 1)) / ({n} - 2) * {m3} / ({m2} * SQRT({m2}))"
        return f"CASE WHEN {n} > 2 AND {varies(x)} THEN {value} END"

    def kurtosis(self, x: str) -> str:
        """The excess over a normal distribution's, adjusted as in pandas."""
        n, m2, m4 = double(f"COUNT({x})"), self._moment(x, 2), self._moment(x, 4)
        value = (
            f"({n} - 1) / (({n} - 2) * ({n} - 3)) * (({n} + 1) * ({m4} / ({m2} * {m2}) - 3) + 6)"
        )
        return f"CASE WHEN {n} > 3 AND {varies(x)} THEN {value} END"

    def quantile(self, x: str, share: float) -> str:
        if self.rows.session.has_quantiles:
            return f"PERCENTILE_CONT({literal(share)}) WITHIN GROUP (ORDER BY {x})"
        # Counting first leaves the sort to the last pass, whose rows are read only once.
        place = f"({self.per_group(f'COUNT({x})')} - 1) * {double(literal(share))}"
        rank = self.rank(x)
        below = f"MAX(CASE WHEN {rank} - 1 <= {place} THEN {x} END)"
        above = f"MIN(CASE WHEN {rank} - 1 >= {place} THEN {x} END)"
        return f"({below} + ({above} - {below}) * (MAX({place}) - FLOOR(MAX({place}))))"

    def quantiles(self, x: str, *shares: float) -> list[str]:
        if self.rows.session.has_quantile_lists:
            return _listed(f"QUANTILE_CONT({x}, [{literals(shares)}])", len(shares))
        return [self.quantile(x, share) for share in shares]

    def trimmed_mean(self, x: str, share: float) -> str:
        def cut_of(count: str) -> str:
            return f"FLOOR({count} * {double(literal(share))})"

        if not self.rows.session.has_quantile_lists:
            count, rank = self.per_group(f"COUNT({x})"), self.rank(x)
            is_kept = f"{rank} > {cut_of(count)} AND {rank} <= {count} - {cut_of(count)}"
            return f"AVG(CASE WHEN {is_kept} THEN {x} END)"
        # Without a sort: each end is the last value kept or the first one cut, however the product
        # rounds, and counts as often as it is kept.
        outer = max(share - _SHARE_MARGIN, 0.0)
        ends = _listed(f"QUANTILE_DISC({x}, [{literals([outer, 1 - outer])}])", 2)
        (low, high), cut = map(self.per_group, ends), cut_of(f"COUNT({x})")
        parts = [
            f"SUM(CASE WHEN {x} > {low} AND {x} < {high} THEN {x} END)",
            f"MIN({low}) * NULLIF(COUNT(CASE WHEN {x} <= {low} THEN 1 END) - {cut}, 0)",
            f"MIN({high}) * NULLIF(COUNT(CASE WHEN {x} >= {high} THEN 1 END) - {cut}, 0)",
        ]
        total = " + ".join(f"COALESCE({part}, 0)" for part in parts)
        mean = f"({total}) / (COUNT({x}) - 2 * {cut})"
        return f"CASE WHEN MIN({low}) < MIN({high}) THEN {mean} ELSE MIN({low}) END"

    def prepared(self) -> Relation:
        """The rows, with the columns that the passes add."""
        rows, keys = self.rows, list(self.rows.keys)
        for step in self._passes:
            added = [f"{sql} AS {alias}" for alias, sql in step.expressions.items()]
            if not step.per_group:
                rows = rows.then("ranked", f"SELECT r.*, {', '.join(added)} FROM {rows.name} r")
                continue
            groups = f"(SELECT {', '.join(keys + added)} FROM {rows.name}{_group_by(keys)}) g"
            same = " AND ".join(f"r.{key} IS NOT DISTINCT FROM g.{key}" for key in keys)
            join = f"JOIN {groups} ON {same}" if keys else f"CROSS JOIN {groups}"
            taken = ", ".join(f"g.{alias}" for alias in step.expressions)
            rows = rows.then("joined", f"SELECT r.*, {taken} FROM {rows.name} r {join}")
        return rows

    def select(
        self, aggregates: Sequence[str], by: Sequence[str] = (), where: str = ""
    ) -> Relation:
        """One row for each group and value of `by`: the keys, then `_0`, `_1` and so on."""
        rows = self.prepared()
        named = [f"{sql} AS _{index}" for index, sql in enumerate([*by, *aggregates])]
        select = f"SELECT {', '.join([*rows.keys, *named])} FROM {rows.name}"
        grouping = _group_by([*rows.keys, *by])
        return rows.then("result", f"{select}{where and f' WHERE {where}'}{grouping}")

    def fetch(
        self, aggregates: Sequence[str], by: Sequence[str] = (), where: str = ""
    ) -> dict[Row, list[Row]]:
        """The rows of `select` in order, without their keys, under each group's keys."""
        result, width = self.select(aggregates, by, where), len(self.rows.keys)
        order = ", ".join([*result.keys, *(f"_{index}" for index in range(len(by)))])
        groups: dict[Row, list[Row]] = {}
        for row in result.fetch(f"SELECT * FROM {result.name}{order and f' ORDER BY {order}'}"):
            groups.setdefault(row[:width], []).append(row[width:])
        return groups

    def _moment(self, x: str, power: int) -> str:
        return f"AVG({' * '.join([self.centred(x)] * power)})"

    def _add(self, sql: str, *, per_group: bool) -> str:
        """Join the earliest pass of the right sort that follows those which `sql` reads."""
        if sql not in self._aliases:
            read = set(re.findall(r"\b_p\d+_\d+\b", sql))
            needed = [i for i, step in enumerate(self._passes) if read & step.expressions.keys()]
            later = self._passes[max(needed, default=-1) + 1 :]
            step = next((step for step in later if step.per_group == per_group), None)
            if step is None:
                self._passes.append(step := _Pass(per_group))
            self._aliases[sql] = f"_p{len(self.rows.links)}_{len(self._aliases)}"
            step.expressions[self._aliases[sql]] = sql
        return self._aliases[sql]


def varies(x: str) -> str:
    """Exact, where a variance of zero can be missed through rounding."""
    return f"MIN({x}) < MAX({x})"


def _listed(aggregate: str, length: int) -> list[str]:
    """The engine computes an aggregate once, however often it is written."""
    return [f"{aggregate}[{place + 1}]" for place in range(length)]


def _group_by(columns: Sequence[str]) -> str:
    return f" GROUP BY {', '.join(str(i + 1) for i in range(len(columns)))}" if columns else ""

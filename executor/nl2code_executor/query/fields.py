"""The columns of a query's result, and how their values become an answer's cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any

from ..answer import Cell
from ..plan import Key, Term
from ..schema import Kind
from .session import Row
from .text import double, literal

WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
EPOCH = datetime(1970, 1, 1)


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind = "number"
    term: Term | None = None
    """The term that an `order_by` names to sort by this field."""
    step: str | float | None = None

    @classmethod
    def of(cls, term: Term) -> "Field":
        return cls(term.name, term.kind, term)

    @classmethod
    def of_key(cls, key: Key) -> "Field":
        is_period = isinstance(key.step, str)
        is_fraction = isinstance(key.step, float) and not key.step.is_integer()
        kind: Kind = "integer" if is_period else "number" if is_fraction else key.term.kind
        return cls(key.name, kind, key.term, key.step)

    def cells(self, values: Sequence[Any]) -> list[Cell]:
        if self.kind == "date":
            return _iso_dates([None if value is None else moment(value) for value in values])
        return [None if value is None else self._cell(value) for value in values]

    def _cell(self, value: Any) -> Cell:
        if self.kind == "text":
            return str(value)
        if self.kind == "boolean":
            return bool(value)
        if isinstance(self.step, str):
            return _period_name(self.step, int(value))
        if self.kind == "integer":
            return int(value)
        # A bin's edge is a product, which would show as 0.30000000000000004.
        return number_cell(float(f"{value:.12g}" if self.step else value))


def number_cell(value: float) -> Cell:
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    # Parquet's statistics give a least value of zero as -0.
    return None if math.isnan(value) else float(value) + 0.0


def decode(fields: Sequence[Field], rows: Sequence[Row]) -> list[list[Cell]]:
    columns = [field.cells([row[i] for row in rows]) for i, field in enumerate(fields)]
    return [[column[i] for column in columns] for i in range(len(rows))]


def moment(value: str | date) -> datetime:
    return datetime.fromisoformat(str(value)).replace(tzinfo=None)


def days_sql(sql: str) -> str:
    """A date as days since 1970, which is also how Matplotlib counts."""
    return f"({double(f'EPOCH({sql})')} / 86400)"


def key_sql(key: Key, sql: str) -> str:
    """Periods are whole numbers inside the engine, since every engine formats dates its own way."""
    if key.step is None:
        return sql
    if not isinstance(key.step, str):
        # The margin keeps 0.3 in the bin that starts at 0.3.
        width, margin = literal(key.step), "" if float(key.step).is_integer() else " + 1e-9"
        return f"FLOOR({double(sql)} / {width}{margin}) * {double(width)}"
    day = f"FLOOR({days_sql(sql)})"
    monday = f"(FLOOR(({day} + 3) / 7) * 7 - 3)"
    return {
        "year": f"YEAR({sql})",
        "quarter": f"YEAR({sql}) * 10 + FLOOR((MONTH({sql}) + 2) / 3)",
        "month": f"YEAR({sql}) * 100 + MONTH({sql})",
        "week": monday,
        "day": day,
        "month_of_year": f"MONTH({sql})",
        "weekday": f"{day} - {monday}",
        "hour": f"HOUR(CAST({sql} AS TIMESTAMP))",
    }[key.step]


def _period_name(step: str, number: int) -> Cell:
    match step:
        case "quarter":
            return f"{number // 10}-Q{number % 10}"
        case "month":
            return f"{number // 100}-{number % 100:02}"
        case "week" | "day":
            return (EPOCH + timedelta(days=number)).date().isoformat()
        case "weekday":
            return WEEKDAYS[number]
    return number


def _iso_dates(moments: list[datetime | None]) -> list[Cell]:
    has_time = any(value and value.time() != time() for value in moments)
    return [str(value if has_time else value.date()) if value else None for value in moments]

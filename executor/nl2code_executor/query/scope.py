"""What a pattern's computation is written against."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..errors import InputError
from ..plan import Call
from .aggregation import Aggregation
from .fields import Field
from .filters import Tester
from .relation import Relation
from .session import Row, Session
from .text import literals

MOST_COMPUTED_ROWS = 100_000
_TYPES = {
    "integer": "HUGEINT",
    "number": "DOUBLE",
    "text": "TEXT",
    "date": "TIMESTAMP",
    "boolean": "INTEGER",
}


@dataclass(frozen=True)
class Scope:
    groups: Aggregation
    call: Call
    whole: Relation
    """The table before any filter."""
    local: Callable[[], Session]
    """Opens an engine in this process."""
    fields: Sequence[Field] = ()

    @property
    def raw(self) -> str:
        """The first column, in its own type."""
        return self.groups.column(self.call.terms[0])

    @property
    def x(self) -> str:
        """The first column, as a number."""
        return self.groups.number(self.call.terms[0])

    @property
    def columns(self) -> list[str]:
        return [self.groups.column(term) for term in self.call.terms]

    @property
    def paired(self) -> list[str]:
        return self.groups.paired(*self.call.terms)

    @property
    def complete(self) -> str:
        """True in the rows that have all of the call's columns."""
        return " AND ".join(f"{column} IS NOT NULL" for column in self.columns)

    @property
    def condition(self) -> str:
        assert self.call.condition
        return Tester(self.groups.column, self.whole).condition(self.call.condition)

    def quantile(self, share: float) -> str:
        return self.groups.quantile(self.x, share)

    def quantiles(self, *shares: float) -> list[str]:
        return self.groups.quantiles(self.x, *shares)

    def finished(self, rows: Mapping[Row, Iterable[Row]]) -> Relation:
        """Put rows that Python worked out into an engine, so that the clauses can act on them.

        `_index` holds the order in which they came.
        """
        keys = self.groups.rows.keys
        names = [*keys, *(f"_{index}" for index in range(len(self.fields)))]
        values = [f"({literals((*key, *row))})" for key, group in rows.items() for row in group]
        if len(values) > MOST_COMPUTED_ROWS:
            raise InputError(
                f"{self.call.pattern.name} would give {len(values):,} rows, "
                f"and the limit is {MOST_COMPUTED_ROWS:,}"
            )
        typed = [
            *keys,
            *(f"CAST(_{i} AS {_TYPES[f.kind]}) AS _{i}" for i, f in enumerate(self.fields)),
        ]
        typed.append("ROW_NUMBER() OVER () AS _index")
        table = ", ".join(values) or f"({literals([None] * len(names))})"
        select = f"SELECT {', '.join(typed)} FROM (VALUES {table}) t({', '.join(names)})"
        relation = Relation(self.local()).then("rows", select + " LIMIT 0" * (not values))
        return replace(relation, keys=keys)

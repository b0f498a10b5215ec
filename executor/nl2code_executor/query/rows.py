"""The rows that a plan is about: joined, filtered, and cut down to the columns that it uses."""

from collections.abc import Sequence
from dataclasses import replace

from ..plan import Key, Plan, Term
from ..schema import Route
from .fields import Field, days_sql, key_sql
from .filters import Tester
from .relation import Relation
from .session import Session
from .text import aliases, double, identifier, literal

POSITION = "_position"


class Rows:
    def __init__(self, plan: Plan, session: Session) -> None:
        self._plan = plan
        self._session = session
        self.whole = self._select(list(dict.fromkeys(plan.terms + plan.tested_terms)))
        """The table before any filter."""
        self._where = Tester(self._term_sql, self.whole).filter(plan.where)

    def filtered(self, *, numbered: bool = False) -> Relation:
        """With `numbered`, POSITION holds the source's own order, which settles ties."""
        plan, picking = self._plan, self._plan.picking
        rows = self._select(plan.terms, plan.keys, self._where, numbered or bool(picking))
        if not picking:
            return rows
        orders = [sort_sql(rows.columns[o.term], o.descending) for o in picking.orders if o.term]
        order = ", ".join([*orders, POSITION])
        return rows.then(
            "picked", f"SELECT * FROM {rows.name} ORDER BY {order} LIMIT {picking.limit}"
        )

    def _select(
        self, terms: list[Term], keys: Sequence[Key] = (), where: str = "", numbered: bool = False
    ) -> Relation:
        items = list(dict.fromkeys([*keys, *map(Key, terms)]))
        names = dict(zip(items, aliases(item.name for item in items), strict=True))
        columns = [f"{key_sql(item, self._term_sql(item.term))} AS {names[item]}" for item in items]
        if numbered:
            own = [
                self._column((), name) for name in self._session.row_order(self._plan.table.name)
            ]
            order = ", ".join(f"{column} NULLS FIRST" for column in own)
            number = f"ROW_NUMBER() OVER ({order and f'ORDER BY {order}'})"
            columns.append(f"{own[0] if len(own) == 1 else number} AS {POSITION}")
        select = f"SELECT {', '.join(columns) or '1 AS _one'} FROM {self._tables()}"
        return replace(
            Relation(self._session).then("rows", f"{select}{where and f' WHERE {where}'}"),
            keys={names[key]: Field.of_key(key) for key in keys},
            columns={term: names[Key(term)] for term in terms},
        )

    def _tables(self) -> str:
        sql = self._session.table_sql(self._plan.table.name)
        if self._plan.joins:
            sql += f" AS {self._alias(())}"
        for route in self._plan.joins:
            key, near, far = route[-1], self._alias(route[:-1]), self._alias(route)
            matches = " AND ".join(
                f"{near}.{identifier(column)} = {far}.{identifier(target)}"
                for column, target in zip(key.columns, key.target_columns, strict=True)
            )
            sql += f" LEFT JOIN {self._session.table_sql(key.target)} AS {far} ON {matches}"
        return sql

    def _alias(self, route: Route) -> str:
        return f"t{[(), *self._plan.joins].index(route)}"

    def _column(self, route: Route, name: str) -> str:
        return f"{self._alias(route)}." * bool(self._plan.joins) + identifier(name)

    def _term_sql(self, term: Term) -> str:
        if found := term.reference:
            name = found.column.name
            return self._session.column_sql(found.table, name, self._column(found.route, name))
        if not term.arithmetic:
            return literal(term.constant)
        sign, left, right = term.arithmetic[0], *map(self._number_sql, term.arithmetic[1:])
        return f"({left} / NULLIF({right}, 0))" if sign == "/" else f"({left} {sign} {right})"

    def _number_sql(self, term: Term) -> str:
        sql = self._term_sql(term)
        if term.kind == "date":
            return days_sql(sql)
        return sql if term.kind == "number" and term.constant is None else double(sql)


def sort_sql(column: str, descending: bool) -> str:
    return f"{column} DESC NULLS LAST" if descending else column

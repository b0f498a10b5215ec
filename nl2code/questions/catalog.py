"""A source as the parser sees it: each column with the role that its data gives it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from nl2code_executor import Column, ForeignKey, Kind, Schema, Table

from .words import singular, split_words

Role = Literal["number", "integer", "year", "category", "text", "date", "flag", "key"]

_TITLES = frozenset({"name", "title"})
_TRUTHS = dict.fromkeys(["yes", "y", "true", "t", "1"], True)
_TRUTHS |= dict.fromkeys(["no", "n", "false", "f", "0"], False)


@dataclass(frozen=True, eq=False)
class Field:
    table: str
    name: str
    kind: Kind
    role: Role
    values: tuple[str, ...] = ()
    """The commonest cells of a text column."""
    has_more_values: bool = False
    bounds: tuple[float, float] | None = None
    """The least and the greatest number, or year."""
    is_unreadable: bool = False
    """Whether its cells look like numbers or dates, but couldn't all be read as such."""

    def flag_value(self, truth: bool) -> str | int | None:
        """How the column spells yes or no."""
        if self.kind == "text":
            return next((value for value in self.values if truth_of(value) is truth), None)
        return truth if self.kind == "boolean" else None if self.kind == "date" else int(truth)


@dataclass(frozen=True, eq=False)
class Relation:
    name: str
    fields: tuple[Field, ...]

    @cached_property
    def title(self) -> Field | None:
        """The column that names a row, which is what "which album" asks for."""
        own = {singular(word) for word in split_words(self.name)}

        def rank(field: Field) -> tuple[bool, bool, bool]:
            words = {singular(word) for word in split_words(field.name)}
            is_unique = field.role == "text"
            return words <= own | _TITLES | {"full"}, is_unique, is_unique and bool(words & _TITLES)

        texts = [field for field in self.fields if field.role in ("text", "category")]
        best = max(sorted(texts, key=lambda field: field.name), key=rank, default=None)
        return best if best and any(rank(best)) else None


@dataclass(frozen=True)
class Catalog:
    relations: tuple[Relation, ...]
    """The tables that the question may be about, which in a large database are not all."""
    schema: Schema

    @classmethod
    def of(cls, relations: Sequence[Relation], keys: Iterable[ForeignKey] = ()) -> "Catalog":
        tables = (
            Table(relation.name, tuple(Column(field.name, field.kind) for field in relation.fields))
            for relation in relations
        )
        return cls(tuple(relations), Schema(tuple(tables), tuple(keys)))

    @cached_property
    def fields(self) -> list[Field]:
        return [field for relation in self.relations for field in relation.fields]


def truth_of(text: str) -> bool | None:
    return _TRUTHS.get(text.strip().lower())


def _is_yes_or_no(values: Sequence[str]) -> bool:
    """A survey also allows a "maybe" or two. Beside other codes, 0 and 1 are just codes."""
    truths = list(map(truth_of, values))
    others = 2 if {"yes", "no"} <= {value.strip().lower() for value in values} else 0
    return len(values) < 9 and {True, False} <= set(truths) and truths.count(None) <= others


def infer_role(
    column: Column,
    *,
    values: Sequence[str] = (),
    bounds: tuple[float, float] | None = None,
    repeats: bool = True,
    is_key: bool = False,
) -> Role:
    if column.kind in ("date", "boolean"):
        return "date" if column.kind == "date" else "flag"
    words = split_words(column.name)
    if column.kind == "text":
        if _is_yes_or_no(values):
            return "flag"
        return "key" if words[-1:] == ["id"] else "category" if repeats else "text"
    if is_key or words[-1:] == ["id"]:
        return "key"
    if bounds == (0, 1) and column.kind == "integer":
        return "flag"
    if bounds and 1500 <= bounds[0] <= bounds[1] <= 2100:
        says_year = {"year", "yr", "season"} & set(words)
        if says_year or (column.kind == "integer" and bounds[0] >= 1800 and bounds[1] <= 2050):
            return "year"
    return "integer" if column.kind == "integer" else "number"

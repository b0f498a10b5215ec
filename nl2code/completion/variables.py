"""What is known of a name in the buffer."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, get_args

Kind = Literal[
    "unknown", "none", "bool", "int", "float", "str", "bytes",
    # Strings whose content says more than their type does.
    "numeral", "datestr", "jsonstr", "url", "filename",
    "list", "tuple", "set", "dict", "counter", "deque", "iterator",
    "object", "function", "error", "match", "file", "path",
    "datetime", "date", "timedelta",
    "vector", "matrix", "series", "dataframe", "axes", "image",
    "logger", "parser", "connection", "cursor", "response", "soup",
]  # fmt: skip
KINDS: tuple[Kind, ...] = get_args(Kind)
TEXT_KINDS: tuple[Kind, ...] = ("str", "numeral", "datestr", "jsonstr", "url", "filename")


@dataclass(frozen=True)
class Field:
    """A dict's key, a frame's column or an object's attribute."""

    name: str
    kind: Kind = "unknown"
    values: tuple[str, ...] = ()
    """The strings that the buffer shows it to hold."""


@dataclass(frozen=True)
class Type:
    kind: Kind = "unknown"
    item: Kind = "unknown"
    """The kind of a collection's members, or of a dict's values."""
    fields: tuple[Field, ...] = ()
    """Its own, or else those of its members."""
    origin: str | None = None
    """The data file that a frame was read from, while it still holds just what the file does."""


@dataclass(frozen=True)
class Variable:
    name: str
    """Dotted for an attribute of `self`."""
    type: Type = Type()

    def with_fields(self, fields: Iterable[Field]) -> "Variable":
        return replace(self, type=replace(self.type, fields=tuple(fields)))

"""The type of a literal, and of displays built from typed parts."""

import ast
import re
from collections.abc import Callable, Iterable

from nl2code.completion.variables import TEXT_KINDS, Field, Kind, Type

_SAMPLED_MEMBERS = 12
_MAX_FIELDS = 200
_EXTENSIONS = (
    "bak|bin|cfg|conf|csv|dat|db|docx?|gif|gz|html?|ini|jpe?g|jsonl?|log|md|mp[34]|npy|parquet|pdf"
    "|pickle|pkl|png|py|sql|sqlite3?|svg|tar|tmp|toml|tsv|txt|wav|xlsx?|xml|ya?ml|zip"
)
_TEXT_FORMS: dict[Kind, re.Pattern[str]] = {
    "numeral": re.compile(r"\s*[-+]?\d+(\.\d+)?\s*"),
    "datestr": re.compile(r"(\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4})([ T][\d:.+Z-]+)?"),
    "jsonstr": re.compile(r'\s*(\{\s*".*\}|\[.*\])\s*', re.DOTALL),
    "url": re.compile(r"\w+://\S+"),
    "filename": re.compile(rf"(?i).*\.({_EXTENSIONS})|(~|\.{{0,2}})/[\w./-]+|[a-z]:\\.*"),
}
_CONSTANTS: dict[type, Kind] = {
    bool: "bool",
    int: "int",
    float: "float",
    bytes: "bytes",
    type(None): "none",
}
_DISPLAYS: dict[type, Kind] = {ast.List: "list", ast.Tuple: "tuple", ast.Set: "set"}


def collection_of(kind: Kind, members: Iterable[Type]) -> Type:
    """A collection that holds `members`. One None among them is what matters most about it."""
    members = list(members)
    kinds = {member.kind for member in members}
    item: Kind = "unknown"
    if "none" in kinds or len(kinds) == 1:
        item = "none" if "none" in kinds else kinds.pop()
    elif kinds == {"int", "float"}:
        item = "float"
    elif kinds and kinds <= set(TEXT_KINDS):
        item = "str"
    fields: dict[str, Field] = {}
    for field in (field for member in reversed(members) for field in member.fields):
        later = fields.get(field.name, field).values
        values = tuple(dict.fromkeys(field.values + later))[:_SAMPLED_MEMBERS]
        fields[field.name] = Field(field.name, field.kind, values)
    return Type(kind, item, tuple(fields.values()))


def strings_in(node: ast.expr | None) -> list[str]:
    members = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
    return [m.value for m in members if isinstance(m, ast.Constant) and isinstance(m.value, str)]


def type_of_literal(node: ast.expr, type_of: Callable[[ast.expr], Type] | None = None) -> Type:
    """`type_of` types the members of a display; by default they too must be literals."""
    type_of = type_of or type_of_literal
    match node:
        case ast.Constant(value=str(text)):
            forms = (kind for kind, form in _TEXT_FORMS.items() if form.fullmatch(text[:2000]))
            return Type(next(forms, "str"))
        case ast.Constant(value=value):
            return Type(_CONSTANTS.get(type(value), "unknown"))
        case ast.JoinedStr():
            return Type("str")
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return type_of(operand)
        case ast.List(elts=members) | ast.Tuple(elts=members) | ast.Set(elts=members):
            return collection_of(_DISPLAYS[type(node)], map(type_of, members[:_SAMPLED_MEMBERS]))
        case ast.Dict(keys=keys, values=values):
            types = [type_of(value) for value in values[:_MAX_FIELDS]]
            whole = collection_of("dict", types)
            own = tuple(
                Field(key.value, type_.kind, tuple(strings_in(value)))
                for key, value, type_ in zip(keys, values, types, strict=False)
                if isinstance(key, ast.Constant) and isinstance(key.value, str)
            )
            return Type("dict", whole.item, own + whole.fields)
    return Type()

"""Whether the attributes that a snippet uses exist.

They are looked up in a table, so that no library is imported, nor a user's file that shadows one.
`nl2code-train attributes` writes it.
"""

import ast
import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from nl2code.completion.inference import Scope, dotted_name, type_of
from nl2code.completion.names import free_names
from nl2code.completion.variables import TEXT_KINDS, Kind, Type

TABLE_FILE = Path(__file__).with_name("attributes.json")
OTHER_OBJECTS = "*"
_DISPLAYS = ast.List | ast.ListComp | ast.Set | ast.SetComp | ast.Dict | ast.DictComp | ast.Tuple
_PLAIN_FUNCTIONS = {"len", "list", "set", "sorted", "str", "tuple", "re.findall", "re.split"}

CLASSES: dict[Kind, str] = {
    **dict.fromkeys(TEXT_KINDS, "builtins.str"),
    "int": "builtins.int",
    "float": "builtins.float",
    "bytes": "builtins.bytes",
    "list": "builtins.list",
    "tuple": "builtins.tuple",
    "set": "builtins.set",
    "dict": "collections.OrderedDict",
    "counter": "collections.Counter",
    "deque": "collections.deque",
    "path": "pathlib.Path",
    "datetime": "pandas.Timestamp",
    "date": "datetime.date",
    "timedelta": "datetime.timedelta",
    "vector": "numpy.ndarray",
    "matrix": "numpy.ndarray",
    "series": "pandas.Series",
    "dataframe": "pandas.DataFrame",
}


@cache
def _table() -> dict[str, frozenset[str]]:
    return {
        path: frozenset(names.split())
        for path, names in json.loads(TABLE_FILE.read_bytes()).items()
    }


@cache
def _every_attribute() -> frozenset[str]:
    return frozenset().union(*_table().values())


def attributes_exist(
    tree: ast.AST, paths: Mapping[ast.expr, str], types: Scope, is_users: Callable[[str], bool]
) -> bool:
    """`paths` are the snippet's references to libraries, and `is_users` knows the user's names."""
    table = _table()
    for path in paths.values():
        owner, *attributes = path.split(".")
        for attribute in attributes:
            if owner in table and attribute not in table[owner]:
                return False
            owner = f"{owner}.{attribute}"

    outside = {name.id for name in free_names(tree)}
    visible = {name: type_ for name, type_ in types.items() if name.partition(".")[0] in outside}
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Store):
            continue
        owner = dotted_name(node.value) or ""
        if f"{owner}.{node.attr}" in types:
            continue
        known = _sure_type(node.value, visible)
        if known and known.kind in CLASSES:
            columns = [field.name for field in known.fields] if known.kind == "dataframe" else []
            if node.attr not in table[CLASSES[known.kind]] and node.attr not in columns:
                return False
        elif node.attr not in _every_attribute() and not is_users(node.attr):
            return False
    return True


def _sure_type(node: ast.expr, types: Scope) -> Type | None:
    """Inference goes by a method's name alone, which is only safe on Python's own types."""
    if name := dotted_name(node):
        return types.get(name)
    match node:
        case ast.Call(func=function) if dotted_name(function) in _PLAIN_FUNCTIONS - types.keys():
            return type_of(node, types)
        case ast.Call(func=ast.Attribute(value=owner)):
            text = _sure_type(owner, types)
            return type_of(node, types) if text and text.kind in TEXT_KINDS else None
    is_plain = isinstance(node, _DISPLAYS | ast.JoinedStr | ast.Constant)
    return type_of(node, types) if is_plain else None

"""Whether the attributes that a snippet uses exist.

They are looked up in a table, so that no library is imported, nor a user's file that shadows one.
`nl2code-train attributes` writes it.
"""

import ast
import json
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path

from nl2code.completion.inference import Scope, dotted_name
from nl2code.completion.names import free_names
from nl2code.completion.variables import TEXT_KINDS, Kind

TABLE_FILE = Path(__file__).with_name("attributes.json")
OTHER_OBJECTS = "*"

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
    for node in ast.walk(tree):
        if not isinstance(node, ast.Attribute) or isinstance(node.ctx, ast.Store):
            continue
        owner = dotted_name(node.value) or ""
        if f"{owner}.{node.attr}" in types:
            continue
        known = types.get(owner) if owner.partition(".")[0] in outside else None
        if known and known.kind in CLASSES:
            columns = [field.name for field in known.fields] if known.kind == "dataframe" else []
            if node.attr not in table[CLASSES[known.kind]] and node.attr not in columns:
                return False
        elif node.attr not in _every_attribute() and not is_users(node.attr):
            return False
    return True

"""Infer the type of an expression or an annotation from its text alone."""

import ast
from dataclasses import replace

from nl2code.completion.literals import collection_of, strings_in, type_of_literal
from nl2code.completion.variables import TEXT_KINDS, Field, Kind, Type

Scope = dict[str, Type]


def _by_name(table: dict[Type, str]) -> dict[str, Type]:
    return {name: type_ for type_, names in table.items() for name in names.split()}


# What a class, function, method or attribute gives, by its last name, whatever it belongs to.
_RESULTS = _by_name(
    {
        Type("bool"): "bool all any isinstance startswith endswith exists",
        Type("int"): "int len ord randint randrange index find",
        Type("float"): "float sqrt random uniform mean median time perf_counter total_seconds",
        Type("str"): "str repr input join strip lstrip rstrip lower upper title format decode"
        " read read_text readline strftime isoformat getenv getcwd sub hexdigest text stem",
        Type("bytes"): "bytes encode read_bytes",
        Type("jsonstr"): "dumps",
        Type("list"): "list List Sequence Iterable Collection tolist",
        Type("list", "str"): "split rsplit splitlines readlines findall argv",
        Type("list", "int"): "range",
        Type("list", "filename"): "listdir",
        Type("list", "tuple"): "most_common fetchall",
        Type("tuple"): "tuple Tuple",
        Type("set"): "set frozenset Set",
        Type("dict"): "dict Dict Mapping defaultdict OrderedDict to_dict vars",
        Type("counter", "int"): "Counter",
        Type("deque"): "deque",
        Type("iterator"): "iter map Iterator Generator",
        Type("iterator", "tuple"): "zip enumerate items",
        Type("iterator", "dict"): "DictReader",
        Type("iterator", "list"): "reader",
        Type("iterator", "path"): "iterdir rglob",
        Type("function"): "Callable partial",
        Type("match"): "search match fullmatch Match",
        Type("file", "str"): "open StringIO TextIO",
        Type("path"): "Path PurePath cwd home parent resolve with_suffix",
        Type("datetime"): "datetime now utcnow strptime fromtimestamp Timestamp",
        Type("date"): "date today",
        Type("timedelta"): "timedelta",
        Type("vector"): "ndarray NDArray arange linspace to_numpy flatten ravel",
        Type("matrix"): "reshape eye identity vstack",
        Type("series"): "Series value_counts",
        Type("dataframe"): "DataFrame read_csv read_excel read_parquet read_json read_sql"
        " read_table read_sql_query pivot_table",
        Type("axes"): "Axes gca add_subplot",
        Type("logger"): "getLogger Logger",
        Type("parser"): "ArgumentParser",
        Type("connection"): "connect Connection",
        Type("cursor"): "cursor execute",
        Type("response"): "Response",
        Type("soup"): "BeautifulSoup",
    }
)
_BY_OWNER: dict[str, Kind] = {"requests": "response", "Image": "image"}
_FILE_READERS = {"read_csv", "read_excel", "read_parquet", "read_json"}
# Other options, such as `usecols` and `nrows`, give a frame that isn't the file's table.
_READS_THE_SAME = set(
    "sep delimiter decimal thousands encoding parse_dates low_memory engine lines".split()
)
_SAME_TYPE = set(
    "copy deepcopy replace dropna fillna sort_values sort_index head tail query reset_index"
    " drop_duplicates sample astype abs round union".split()
)
_RECOLLECTED: dict[str, Kind] = {"list": "list", "sorted": "list", "set": "set", "tuple": "tuple"}
_RECOLLECTED |= {"reversed": "iterator", "filter": "iterator", "deque": "deque"}
_ARRAY_MAKERS = {"array", "asarray", "zeros", "ones", "empty", "full"}
_COMPREHENSIONS: dict[type, Kind] = {
    ast.ListComp: "list",
    ast.SetComp: "set",
    ast.GeneratorExp: "iterator",
}


def dotted_name(node: ast.expr) -> str | None:
    match node:
        case ast.Name(id=name):
            return name
        case ast.Attribute(value=owner, attr=name) if prefix := dotted_name(owner):
            return f"{prefix}.{name}"
    return None


def member_of(collection: Type) -> Type:
    """What iterating gives."""
    if collection.kind in (*TEXT_KINDS, "dict", "counter"):
        return Type("str" if collection.fields or collection.kind in TEXT_KINDS else "unknown")
    item = "unknown" if collection.item == "none" else collection.item
    return Type(item, fields=collection.fields if item in ("dict", "object") else ())


def type_of(node: ast.expr, scope: Scope) -> Type:
    if (name := dotted_name(node)) in scope:
        return replace(scope[name], origin=None) if scope[name].origin else scope[name]
    match node:
        case ast.Call():
            return _type_of_call(node, scope)
        case ast.Attribute(value=owner, attr=name):
            return _field_type(type_of(owner, scope), name) or _RESULTS.get(name, Type())
        case ast.Subscript(value=owner, slice=index):
            return _type_of_item(type_of(owner, scope), index)
        case ast.ListComp() | ast.SetComp() | ast.GeneratorExp():
            member = type_of(node.elt, _comprehension_scope(node.generators, scope))
            return collection_of(_COMPREHENSIONS[type(node)], [member])
        case ast.DictComp(value=value, generators=generators):
            return collection_of("dict", [type_of(value, _comprehension_scope(generators, scope))])
        case ast.BinOp(left=left, op=operator, right=right):
            return _type_of_operation(type_of(left, scope), operator, type_of(right, scope))
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return Type("bool")
        case ast.IfExp(body=value) | ast.Await(value=value) | ast.BoolOp(values=[*_, value]):
            return type_of(value, scope)
        case ast.Lambda():
            return Type("function")
    return type_of_literal(node, lambda member: type_of(member, scope))


def type_of_annotation(node: ast.expr | None, scope: Scope) -> Type:
    match node:
        case ast.BinOp(left=inner) | ast.Subscript(value=ast.Name(id="Optional"), slice=inner):
            return type_of_annotation(inner, scope)
        case ast.Subscript(value=generic, slice=arguments):
            whole = type_of_annotation(generic, scope)
            members = arguments.elts if isinstance(arguments, ast.Tuple) else [arguments]
            member = members[-1 if whole.kind == "dict" else 0] if members else None
            return collection_of(whole.kind, [type_of_annotation(member, scope)])
        case ast.Name(id=name) | ast.Attribute(attr=name) | ast.Constant(value=str(name)):
            return scope.get(f"{name}()") or _RESULTS.get(name, Type())
    return Type()


def _type_of_call(call: ast.Call, scope: Scope) -> Type:
    """A function's or class's own result is in the scope as `name()`."""
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    owner_name = dotted_name(owner) if owner else None
    owner_type = type_of(owner, scope) if owner else Type()
    first = type_of(call.args[-1 if name == "filter" else 0], scope) if call.args else Type()
    keywords = tuple(
        Field(k.arg, type_of(k.value, scope).kind, tuple(strings_in(k.value)))
        for k in call.keywords
        if k.arg
    )

    if not owner and f"{name}()" in scope:
        return _with_arguments(scope[f"{name}()"], call)
    if owner_name in _BY_OWNER:
        return Type(_BY_OWNER[owner_name])
    if name in _SAME_TYPE:
        return owner_type if owner_type.kind != "unknown" else first
    if name in _RECOLLECTED and call.args:
        return collection_of(_RECOLLECTED[name], [member_of(first)])
    match name, call.args:
        case (("min" | "max" | "sum" | "next" | "choice"), [_]):
            return member_of(first)
        case "values", [] if owner_type.kind in ("dict", "counter"):
            return Type("iterator", owner_type.item)
        case "get", [index, *_] if owner_type.kind == "dict":
            return _type_of_item(owner_type, index)
        case "fromisoformat", _:
            return _RESULTS.get((owner_name or "").rpartition(".")[2], Type())
        case "defaultdict", [factory, *_]:
            return Type("dict", type_of_annotation(factory, scope).kind)
        case (("dict" | "SimpleNamespace"), []):
            return Type("dict" if name == "dict" else "object", fields=keywords)
        case "DataFrame", _:
            return Type("dataframe", fields=_frame_columns(call, first, scope))
        case _, [ast.Constant(value=str(path))] if name in _FILE_READERS:
            is_whole = all(keyword.arg in _READS_THE_SAME for keyword in call.keywords)
            return Type("dataframe", origin=path if is_whole else None)
        case _, [_, *_] if name in _ARRAY_MAKERS:
            is_nested = first.item in ("list", "tuple") or (
                first.kind == "tuple" and name != "array"
            )
            return Type("matrix" if is_nested else "vector")
    return _RESULTS.get(name, Type())


def _with_arguments(result: Type, call: ast.Call) -> Type:
    """A record's constructor takes its fields in order, or by name."""
    if result.kind != "object":
        return result
    given = dict(zip((field.name for field in result.fields), call.args, strict=False))
    given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
    fields = (replace(f, values=tuple(strings_in(given.get(f.name)))) for f in result.fields)
    return replace(result, fields=tuple(fields))


def _frame_columns(call: ast.Call, data: Type, scope: Scope) -> tuple[Field, ...]:
    for keyword in call.keywords:
        if keyword.arg == "columns":
            return tuple(map(Field, strings_in(keyword.value)))
    if call.args and isinstance(table := call.args[0], ast.Dict):
        return tuple(
            Field(name, _column_kind(values, scope), tuple(strings_in(values)))
            for key, values in zip(table.keys, table.values, strict=True)
            for name in strings_in(key)
        )
    return tuple(Field(f.name) if f.kind == "list" else f for f in data.fields)


def _column_kind(values: ast.expr, scope: Scope) -> Kind:
    if isinstance(values, ast.Call) and getattr(values.func, "attr", "") in (
        "to_datetime",
        "date_range",
    ):
        return "datetime"
    if isinstance(values, ast.List):
        present = (kind for value in values.elts if (kind := type_of(value, scope).kind) != "none")
        return next(present, "unknown")
    return type_of(values, scope).item


def _field_type(owner: Type, name: str) -> Type | None:
    kind = next((field.kind for field in owner.fields if field.name == name), None)
    return kind and (Type("series") if owner.kind == "dataframe" else Type(kind))


def _type_of_item(owner: Type, index: ast.expr) -> Type:
    names = strings_in(index)
    if owner.kind == "dataframe":
        if isinstance(index, ast.Constant):
            return Type("series")
        return Type(
            "dataframe", fields=tuple(f for f in owner.fields if f.name in names or not names)
        )
    if isinstance(index, ast.Slice):
        return owner
    if owner.kind in ("dict", "counter"):
        return (_field_type(owner, names[0]) if names else None) or Type(owner.item)
    return member_of(owner)


def _type_of_operation(left: Type, operator: ast.operator, right: Type) -> Type:
    if isinstance(operator, ast.Sub) and left.kind == right.kind in ("date", "datetime"):
        return Type("timedelta")
    if left.kind == "int":
        return Type("float") if isinstance(operator, ast.Div) and right.kind == "int" else right
    return Type("str") if left.kind in TEXT_KINDS else left


def _comprehension_scope(generators: list[ast.comprehension], scope: Scope) -> Scope:
    inner = dict(scope)
    for generator in generators:
        if isinstance(generator.target, ast.Name):
            inner[generator.target.id] = member_of(type_of(generator.iter, inner))
    return inner

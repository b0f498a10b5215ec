"""JSON and JSON Lines. A nested object's fields become columns such as `address.city`."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..code import call, quoted
from ..errors import InputError
from ..query.text import literal, numbered
from ..sources.local import EngineError, LocalEngine, LocalSession, path_sql
from ..task import Task
from .grid import Grid, cell_of, rewritten
from .outline import MOST_COLUMNS
from .text_file import TextFile

Record = dict[str, Any]
_Tables = dict[str, tuple[Iterable[Any], str]]
"""By name, lists of records, each with the code that makes a frame of it."""

_HEAD_ROWS = 2000
_LARGE_BYTES = 16 * 2**20
_ROW_KEYS = ("data", "rows", "values")
_LIST_AS_TEXT = "lambda x: json.dumps(x, ensure_ascii=False) if isinstance(x, list) else x"


class RecordsGrid(Grid):
    """Records that Python has parsed."""

    def __init__(self, file: TextFile, records: Iterable[Record], python: str) -> None:
        self._file, self._python = file, python
        flat = [dict(_flattened(record)) for record in records]
        keys = list(dict.fromkeys(key for record in flat for key in record))
        # A null where other records have an object is no column of its own.
        parents = {key.rpartition(".")[0] for key in keys}
        keys = [
            key for key in keys if key not in parents or any(record.get(key) for record in flat)
        ]
        self._name_columns(keys)
        self._rows = [[record.get(key, "") for key in keys] for record in flat]
        self.head = self._rows[:_HEAD_ROWS]
        if any(cell.startswith("[") for row in self._rows for cell in row):
            self._python += f".map({_LIST_AS_TEXT})"

    def _name_columns(self, keys: list[str]) -> None:
        if not 0 < len(keys) <= MOST_COLUMNS:
            raise InputError(
                f"its records have {len(keys):,} fields, and 1 to {MOST_COLUMNS:,} can be read"
            )
        self._keys = keys
        self.names = numbered(key.replace("\0", "").strip() or "column" for key in keys)

    @property
    def notes(self) -> list[str]:
        return self._file.notes

    def relation(self, session: LocalSession, scratch: Path) -> str:
        return rewritten(self._rows, len(self.names), session, scratch)

    def read_python(self, options: dict[str, object]) -> str:
        code = self._python
        if renamed := {k: n for k, n in zip(self._keys, self.names, strict=True) if k != n}:
            code += f".rename(columns={quoted(renamed)})"
        return code + '.astype("str").replace("", None)'


class LargeRecordsGrid(RecordsGrid):
    """A list or lines of records, too many for Python: DuckDB finds and extracts their fields."""

    is_large = True

    def __init__(self, file: TextFile, python: str) -> None:
        self._file, self._python = file, python
        self._records = f"read_json_objects({path_sql(file.path)}, format = 'auto')"
        with LocalEngine().session(Task()) as session:
            [(shape,)] = session.run(f"SELECT json_group_structure(json) FROM {self._records}")
            if not isinstance(shape := json.loads(shape), dict):
                raise InputError("it isn't a list of records")
            self._paths = list(_paths(shape))
            self._name_columns([".".join(path) for path in self._paths])
            rows = session.run(f"FROM {self.relation(session, file.path)} LIMIT {_HEAD_ROWS}")
        self.head = [[cell or "" for cell in row] for row in rows]

    def relation(self, session: LocalSession, scratch: Path) -> str:
        pointers = (
            "".join("/" + k.replace("~", "~0").replace("/", "~1") for k in p) for p in self._paths
        )
        cells = f"json_extract_string(json, [{', '.join(map(literal, pointers))}])"
        columns = ", ".join(f"NULLIF(cells[{i + 1}], '') AS c{i}" for i in range(len(self.names)))
        return f"(SELECT {columns} FROM (SELECT {cells} AS cells FROM {self._records}))"


def record_tables(file: TextFile, stem: str) -> dict[str, Grid]:
    encoding = file.encoding.replace("utf_8", "utf-8-sig")
    function = "gzip.open" if file.is_gzipped else "open"
    opened = f'{function}({quoted(str(file.path))}, "rt", encoding={quoted(encoding)})'
    document = f"json.load({opened})"
    lines = f"pd.json_normalize([json.loads(line) for line in {opened} if line.strip()])"
    start = file.head.lstrip()
    if not start:
        raise InputError("it is empty")
    first, *rest = re.split("[\r\n]", start, maxsplit=1)
    is_lines = first.startswith("{") and _is_json(first) and bool("".join(rest).strip())
    if file.size > _LARGE_BYTES and file.is_saved_as_utf_8 and (is_lines or start.startswith("[")):
        # What DuckDB can't read, Python may: a byte-order mark, say. If not, it names the line.
        with suppress(EngineError):
            return {
                stem: LargeRecordsGrid(
                    file, lines if is_lines else f"pd.json_normalize({document})"
                )
            }
    with file.lines() as text:
        if is_lines:
            records = (
                _record(_parse(line, number)) for number, line in enumerate(text, 1) if line.strip()
            )
            return {stem: RecordsGrid(file, records, lines)}
        found = _tables(_parse(text.read()), document, stem)
    return {
        name: RecordsGrid(file, map(_record, rows), code) for name, (rows, code) in found.items()
    }


def _tables(data: Any, code: str, name: str) -> _Tables:
    if isinstance(data, list):
        return {name: (data, f"pd.json_normalize({code})")}
    if not isinstance(data, dict) or not data:
        raise InputError("it holds no records")
    if found := _listed(data, code, name):
        return found
    if data.get("data") == []:
        raise InputError("it holds no records")
    if not all(isinstance(value, dict) for value in data.values()):
        return {name: ([data], f"pd.json_normalize({code})")}
    # pandas writes {column: {row's label: cell}}. Other objects of objects are records by key.
    labels = list(dict.fromkeys(label for cells in data.values() for label in cells))
    rows = ({column: cells.get(label) for column, cells in data.items()} for label in labels)
    if all(label.isdecimal() for label in labels):
        return {name: (rows, f"pd.DataFrame({code})")}
    if _are_columns(data.values()):
        labelled = ({"key": label, **row} for label, row in zip(labels, rows, strict=True))
        return {name: (labelled, f'pd.DataFrame({code}).reset_index(names="key")')}
    keyed = f'pd.json_normalize([{{"key": key, **record}} for key, record in {code}.items()])'
    return {name: (({"key": key, **record} for key, record in data.items()), keyed)}


def _listed(data: Record, code: str, name: str, prefix: str = "") -> _Tables:
    """The tables that an object's lists hold, or else those of the objects inside it."""
    lists = {key: rows for key, rows in data.items() if isinstance(rows, list) and rows}
    if key := next((k for k in _ROW_KEYS if k in lists and isinstance(lists[k][0], list)), None):
        if "columns" in lists and not isinstance(lists["columns"][0], dict):
            names = list(map(str, lists["columns"]))
            records = (dict(zip(names, _cells(row), strict=False)) for row in lists[key])
            return {name: (records, call("pd.DataFrame", f"{code}[{quoted(key)}]", columns=names))}
        if not prefix:
            raise InputError(f"its {key!r} holds lists, with no plain names under 'columns'")
    if found := [key for key, rows in lists.items() if isinstance(rows[0], dict)]:
        return {
            prefix + key: (lists[key], f"pd.json_normalize({code}[{quoted(key)}])") for key in found
        }
    # Deeper in, a lone list or uneven ones are just fields.
    is_even = len(set(map(len, lists.values()))) == 1
    if len(lists) == len(data) and (not prefix or (is_even and len(lists) > 1)):
        if not is_even:
            raise InputError("its lists differ in length, so they aren't the columns of a table")
        rows = zip(*data.values(), strict=True)
        return {name: ((dict(zip(data, r, strict=True)) for r in rows), f"pd.DataFrame({code})")}
    objects = {key: inner for key, inner in data.items() if isinstance(inner, dict)}
    # Objects that share a field are records by key, and their lists are cells.
    if len(objects) == len(data) > 1 and set.intersection(*map(set, objects.values())):
        return {}
    tables: _Tables = {}
    for key, inner in objects.items():
        tables |= _listed(inner, f"{code}[{quoted(key)}]", prefix + key, f"{prefix}{key}.")
    return tables


def _are_columns(objects: Iterable[Record]) -> bool:
    """Whether some objects hold only text and the rest none, as no records of one kind do."""
    kinds = {
        frozenset(isinstance(cell, str) for cell in cells.values() if cell is not None)
        for cells in objects
    }
    return kinds == {frozenset([True]), frozenset([False])}


def _cells(row: Any) -> list[Any]:
    return row if isinstance(row, list) else [row]


def _record(item: Any) -> Record:
    if not isinstance(item, dict):
        raise InputError(f"it holds {json.dumps(item)[:40]} where a record, {{...}}, should be")
    return item


def _parse(text: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"line {first_line + error.lineno - 1} isn't valid JSON: {error.msg}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"it isn't JSON that can be read: {error}") from None


def _is_json(text: str) -> bool:
    try:
        _parse(text)
    except InputError:
        return False
    return True


def _flattened(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, float) and math.isnan(value):
            yield prefix + key, ""
        else:
            is_list = isinstance(value, list)
            yield prefix + key, json.dumps(value, ensure_ascii=False) if is_list else cell_of(value)


def _paths(shape: Record) -> Iterator[tuple[str, ...]]:
    for key, inner in shape.items():
        if isinstance(inner, dict):
            yield from ((key, *path) for path in _paths(inner))
        else:
            yield (key,)

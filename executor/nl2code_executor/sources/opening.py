"""From whatever names a source to an open one. Only this decides what to connect to."""

import importlib
import os
import threading
from collections import OrderedDict
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ..errors import InputError, nearest
from ..readers.options import ReadOptions
from ..task import Task
from .connections import Connection, find_connections, is_url
from .file import FileSource, first_bytes, stem_of
from .source import Source

_DELIMITED = {".csv", ".tsv", ".tab", ".psv"}
_RECORDS = {".json", ".jsonl", ".ndjson", ".geojson"}
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_OTHERS = {".parquet", ".pq", ".sqlite", ".sqlite3", ".db", ".db3", ".duckdb", ".ddb"}
# By URL scheme: the module, which is also the extra that installs its driver, and the class.
_SERVERS = {
    **dict.fromkeys(("postgresql", "postgres"), ("postgres", "PostgresSource")),
    **dict.fromkeys(("mysql", "mariadb"), ("mysql", "MySQLSource")),
    "sc": ("spark", "SparkSource"),
}
_MOST_OPEN = 8

_open: OrderedDict[object, FileSource] = OrderedDict()
_lock = threading.Lock()


def is_data_file(path: str | os.PathLike[str]) -> bool:
    """Whether a file's name says that it holds tables."""
    return _suffix(Path(path)) in _DELIMITED | _RECORDS | _WORKBOOKS | _OTHERS


def open_source(
    spec: Any,
    *,
    options: ReadOptions | None = None,
    text: str | None = None,
    project: str | os.PathLike[str] | None = None,
    password: str | None = None,
    task: Task | None = None,
) -> Source:
    """Open a path, a `file:` URI, a database URL, a connection's name or a DataFrame.

    `text` is the file's unsaved content. A relative path, and the search for connections, start
    from `project`, or else from the working directory. A file stays open until it changes.
    """
    options, task, folder = options or ReadOptions(), task or Task(), Path(project or ".")
    if isinstance(spec, Source):
        return spec.current()
    if not isinstance(spec, str | os.PathLike):
        return _open_frame(spec)
    if not (name := os.fsdecode(spec)).strip() or "\0" in name:
        raise InputError("name a source: a data file, a database URL or a connection")
    if is_url(name):
        return _open_url(
            Connection(name, name, folder, given_password=password), options, text, task
        )
    path = folder / os.path.expanduser(name)  # noqa: PTH111 - Path raises for an unknown user.
    if text is None and not os.path.isfile(path):  # noqa: PTH113 - Path raises for a long name.
        connections = find_connections(folder) if "/" not in name else {}
        if name in connections:
            connection = replace(connections[name].approved(), given_password=password)
            return _open_url(connection, options, None, task)
        if not os.path.exists(path):  # noqa: PTH110
            what = "file" if path.suffix or "/" in name else "file or connection"
            hint = nearest(name, connections) if what != "file" else ""
            raise InputError(f"no such {what}: {Connection(name, name, folder).shown_url}{hint}")
    return _open_file(path, options, text, task)


def _open_frame(frame: Any) -> Source:
    import pandas as pd

    from .typed import FrameSource

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"a source is a path, a URL or a DataFrame, not a {type(frame).__name__}")
    return FrameSource(frame)


def _open_url(connection: Connection, options: ReadOptions, text: str | None, task: Task) -> Source:
    scheme, _, rest = connection.url.partition(":")
    match scheme.lower().partition("+")[0] if is_url(connection.url) else "":
        case "":
            return _open_file(connection.folder / connection.url, options, text, task)
        case "file":
            from urllib.request import url2pathname

            host, _, path = (
                rest[2:].partition("/") if rest.startswith("//") else rest.partition("/")
            )
            share = "" if host in ("", "localhost") else f"//{host}"
            return _open_file(Path(url2pathname(f"{share}/{path}")), options, text, task)
        case "sqlite" | "duckdb":
            path = unquote(rest.removeprefix("//").removeprefix("/"))
            return _open_file(connection.folder / path, options, None, task)
    return _open_server(connection, scheme.lower().partition("+")[0], task)


def _open_server(connection: Connection, scheme: str, task: Task) -> Source:
    if scheme not in _SERVERS:
        known = ", ".join(f"{name}://" for name in _SERVERS)
        raise InputError(f"can't open a {scheme}:// URL: save the data as a file, or use {known}")
    extra, name = _SERVERS[scheme]
    try:
        module = importlib.import_module(f".{extra}", __package__)
    except ImportError as error:
        raise InputError(
            f"{scheme}:// needs {error.name}: install nl2code with its `{extra}` extra"
        ) from None
    source: Source = getattr(module, name)(connection, task)
    return source


def _open_file(path: Path, options: ReadOptions, text: str | None, task: Task) -> Source:
    path = Path(os.path.abspath(path))  # noqa: PTH100 - a link keeps its own name, and so its table's.
    if text is None and os.path.exists(path) and not path.is_file():  # noqa: PTH110
        raise InputError(
            f"can't read {path}: it is {'a folder' if path.is_dir() else 'not a regular file'}"
        )
    key = (path, options, text is None)
    with _lock:
        found = _open.get(key)
    if found is None or found.unsaved_text != text or not found.is_current:
        found = _read_file(path, options, text, task)
        found.reopen = partial(_open_file, path, options, text, Task())
    with _lock:
        closed = [old for old in [_open.pop(key, found)] if old is not found]
        _open[key] = found
        closed += [_open.popitem(last=False)[1] for _ in range(len(_open) - _MOST_OPEN)]
    for source in closed:
        source.close()
    return found


def _read_file(path: Path, options: ReadOptions, text: str | None, task: Task) -> FileSource:
    """Binary formats are known by their first bytes, whatever the file is called."""
    from ..readers.delimited import DelimitedGrid
    from ..readers.grid import Grid
    from ..readers.records import record_tables
    from ..readers.text_file import TextFile
    from ..readers.workbook import sheets
    from .text_files import TextSource
    from .typed import DuckDBSource, ParquetSource

    start, suffix = b"" if text is not None else first_bytes(path, 16), _suffix(path)
    if start.startswith(b"SQLite format 3"):
        from .sqlite import SQLiteSource

        return SQLiteSource(path)
    if start[8:12] == b"DUCK":
        return DuckDBSource(path)
    if start.startswith(b"PAR1") and suffix not in _DELIMITED:
        return ParquetSource(path)

    def grids() -> dict[str, Grid]:
        if suffix in _OTHERS:
            raise InputError(
                "it isn't a Parquet, SQLite or DuckDB file" if start else "it is empty"
            )
        if suffix in _WORKBOOKS or start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return sheets(path, options)
        file = TextFile(path, text, options.encoding)
        if suffix in _RECORDS:
            return record_tables(file, stem_of(path))
        return {stem_of(path): DelimitedGrid(file, options)}

    return TextSource(path, grids, options, task, text)


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix

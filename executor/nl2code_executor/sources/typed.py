"""Sources that DuckDB reads with their own types: Parquet, a DuckDB file, a DataFrame."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from ..code import call, quoted
from ..errors import InputError
from ..query.session import Session
from ..query.text import identifier, literal, numbered
from ..readers.formats import ISO_DATE
from ..schema import ANY_NAME, Column, ForeignKey, Schema, Table
from ..task import Task
from . import column_types as types
from .column_types import ColumnType, conversions, type_named
from .file import FileSource
from .local import EngineError, LocalEngine, LocalSession, path_sql
from .source import Needs, Source

_TYPES = (
    ColumnType(r".*\]", "text", types.TEXT.read),
    *(types.BOOLEAN, types.WHOLE_DECIMAL, types.DECIMAL, types.DOUBLE, types.SINGLE, types.DATE),
    ColumnType("U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER", "integer"),
    ColumnType("TIMESTAMP.*ZONE", "date", "CAST({} AS TIMESTAMP)", types.TO_UTC),
    ColumnType("TIMESTAMP.*", "date", "CAST({} AS TIMESTAMP)", types.TO_DATE),
    types.TEXT,
)


class _Relation:
    """A relation of DuckDB's, and how to read each of its columns as one of our kinds."""

    def __init__(self, name: str, sql: str, session: LocalSession) -> None:
        described = session.run(f"DESCRIBE FROM {sql}")
        self._types = {row[0]: type_named(row[1], _TYPES) for row in described}
        self.table = Table(name, tuple(Column(n, found.kind) for n, found in self._types.items()))
        reads = (
            f"{t.read.format(identifier(n))} AS {identifier(n)}" for n, t in self._types.items()
        )
        self.view = f"SELECT {', '.join(reads)} FROM {sql}"

    def convert_python(self, columns: Sequence[str], variable: str) -> list[str]:
        return conversions({name: self._types[name] for name in columns}, variable)


class ParquetSource(FileSource):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._engine = LocalEngine()
        with self.naming_the_file(), self._engine.session(Task()) as session:
            sql = f"read_parquet({path_sql(path)}, hive_partitioning = false)"
            self._relation = _Relation(path.stem, sql, session)

    @property
    def schema(self) -> Schema:
        return Schema((self._relation.table,))

    @contextmanager
    def connect(self, needs: Needs, task: Task) -> Iterator[Session]:
        with self._engine.session(task) as session:
            session.define(self.path.stem, self._relation.view)
            yield session
        with self.naming_the_file():
            self.check_unchanged()

    def read_python(self, table: str, columns: Sequence[str], variable: str) -> list[str]:
        code = call("pd.read_parquet", quoted(str(self.path)))
        return [f"{variable} = {code}", *self._relation.convert_python(columns, variable)]


class DuckDBSource(FileSource):
    """The file is attached for one request at a time, since an open one locks its writers out."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        with self._attached(Task()) as session:
            names = session.run(
                "SELECT table_schema, table_name FROM information_schema.tables "
                "WHERE table_catalog = 'source' ORDER BY ALL"
            )
            self._places = {_qualified(*name): ".".join(map(identifier, name)) for name in names}
            self._relations = {}
            for name, place in self._places.items():
                # A view over other files or a missing extension can't be read, and isn't listed.
                with suppress(EngineError):
                    self._relations[name] = _Relation(name, f"source.{place}", session)
            keys = session.run(
                "SELECT schema_name, table_name, constraint_column_names, referenced_table, "
                "referenced_column_names FROM duckdb_constraints() "
                "WHERE database_name = 'source' AND constraint_type = 'FOREIGN KEY'"
            )
        tables = tuple(relation.table for relation in self._relations.values())
        links = (
            ForeignKey(_qualified(home, table), tuple(near), _qualified(home, target), tuple(far))
            for home, table, near, target, far in keys
        )
        self._schema = Schema.checked(tables, links)

    @property
    def schema(self) -> Schema:
        return self._schema

    @contextmanager
    def connect(self, needs: Needs, task: Task) -> Iterator[Session]:
        with self._attached(task) as session:
            for name in needs:
                session.define(name, self._relations[name].view)
            yield session

    def connect_python(self) -> list[str]:
        return [f"connection = {call('duckdb.connect', quoted(str(self.path)), read_only=True)}"]

    def read_python(self, table: str, columns: Sequence[str], variable: str) -> list[str]:
        query = f"SELECT {', '.join(map(identifier, columns)) or 1} FROM {self._places[table]}"
        read = f"{variable} = connection.sql({quoted(query)}).df()"
        return [read, *self._relations[table].convert_python(columns, variable)]

    @contextmanager
    def _attached(self, task: Task) -> Iterator[LocalSession]:
        engine = LocalEngine()
        with closing(engine.connection), engine.session(task) as session:
            with self.naming_the_file():
                session.run(f"ATTACH {literal(str(self.path))} AS source (TYPE duckdb, READ_ONLY)")
            # The file's views are other people's SQL, and may not reach beyond it.
            session.run("SET enable_external_access = false")
            yield session


def _qualified(schema: str, table: str) -> str:
    return table if schema == "main" else f"{schema}.{table}"


class FrameSource(Source):
    """A DataFrame as it is now. Its table is called `df`, and answers to any name."""

    def __init__(self, frame: Any) -> None:
        super().__init__()
        self._keeps_index = any(name is not None for name in frame.index.names)
        self._data = _as_arrow(
            frame.reset_index(allow_duplicates=True) if self._keeps_index else frame
        )
        self._engine = LocalEngine()
        with self._registered(Task()) as session:
            self._relation = _Relation("df", "frame", session)

    @property
    def schema(self) -> Schema:
        return Schema((self._relation.table,), name=ANY_NAME)

    @contextmanager
    def connect(self, needs: Needs, task: Task) -> Iterator[Session]:
        with self._registered(task) as session:
            session.define("df", self._relation.view)
            yield session

    def read_python(self, table: str, columns: Sequence[str], variable: str) -> list[str]:
        converted = self._relation.convert_python(columns, variable)
        copy = "df.reset_index()" if self._keeps_index else "df.copy()"
        return [f"{variable} = {copy}", *converted] if converted or self._keeps_index else []

    def _registered(self, task: Task) -> LocalSession:
        session = self._engine.session(task)
        session.cursor.register("frame", self._data)
        return session


def _as_arrow(frame: Any) -> Any:
    import pandas as pd
    import pyarrow as pa

    if not len(frame.columns):
        raise InputError("the DataFrame has no columns")
    arrays = []
    for _, column in frame.items():
        first = column.dropna().head(100) if column.dtype.kind == "O" else []
        if len(first) and all(isinstance(v, str) and re.fullmatch(ISO_DATE, v) for v in first):
            with suppress(ValueError):
                column = pd.to_datetime(column, format="ISO8601")
        try:
            array = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            array = None
        if array is None or isinstance(array.type, pa.BaseExtensionType):
            array = pa.array(column.astype("str"), from_pandas=True)
        arrays.append(array)
    return pa.table(arrays, numbered(str(name) or "column" for name in frame.columns))

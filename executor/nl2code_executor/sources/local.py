"""DuckDB in this process: the engine for files and frames."""

import math
import os
import shutil
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import duckdb

from ..errors import InputError, first_line
from ..query.session import Row, Session
from ..query.text import identifier, literal
from ..task import Task

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    # Nothing is downloaded, and no Python variable is ever taken for a table.
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
}
# DuckDB's exact quantiles hold every value in memory, twice over, and can't spill to disk.
_QUANTILE_BYTES_PER_ROW = 32
_UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30, "TiB": 2**40}


class EngineError(InputError):
    """DuckDB refused a query."""

    def __init__(self, error: Exception) -> None:
        super().__init__(first_line(error))
        self.is_about_disk = isinstance(error, duckdb.IOException)


class LocalEngine:
    def __init__(self) -> None:
        try:
            self.scratch = Path(tempfile.mkdtemp(prefix="nl2code-"))
        except OSError as error:
            raise InputError(f"can't make a temporary folder: {error.strerror}") from None
        weakref.finalize(self, shutil.rmtree, self.scratch, ignore_errors=True)
        if (cap := _process_limit()) < math.inf:
            # Arrow's own allocator would start by reserving a gigabyte of the allowance.
            os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        spill = str(self.scratch / "spill")
        self.connection = duckdb.connect(config={**_SETTINGS, "temp_directory": spill})
        [(limit,)] = self.connection.execute("SELECT current_setting('memory_limit')").fetchall()
        # DuckDB would take 80% of the machine or container. The editor and Python need room too.
        size, unit = limit.split()
        self.memory_bytes = int(min(0.6 * float(size) * _UNITS.get(unit, 1), 0.4 * cap))
        self.connection.execute(
            f"SET memory_limit = '{self.memory_bytes}B'; SET GLOBAL TimeZone = 'UTC'"
        )

    def session(self, task: Task) -> "LocalSession":
        return LocalSession(self, task)


class LocalSession(Session):
    def __init__(self, engine: LocalEngine, task: Task) -> None:
        super().__init__(task)
        self.message = "Computing"
        self.cursor = engine.connection.cursor()
        self.cursor.execute("SET enable_progress_bar = true; SET enable_progress_bar_print = false")
        self._engine = engine
        self._orders: dict[str, Sequence[str]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.cursor.close()

    def define(self, table: str, select: str, order: Sequence[str] = ()) -> None:
        self._orders[table] = order
        self.run(f"CREATE TEMP VIEW {identifier(table)} AS {select}")
        [(rows,)] = self.run(f"SELECT COUNT(*) FROM {identifier(table)}")
        self.has_quantiles &= rows * _QUANTILE_BYTES_PER_ROW < self._engine.memory_bytes
        self.has_quantile_lists = self.has_quantiles

    def row_order(self, table: str) -> Sequence[str]:
        return self._orders[table]

    def run(self, sql: str) -> list[Row]:
        with self.task.step(self.message, self.cursor.interrupt, self._fraction):
            try:
                return self.cursor.execute(sql).fetchall()
            except duckdb.Error as error:
                raise EngineError(error) from None
            except RuntimeError as error:
                # This is how DuckDB passes on Ctrl-C.
                raise KeyboardInterrupt if "interrupted" in str(error) else error from None

    def project(self, table: Any, columns: str) -> Any:
        """Columns computed from an Arrow table's, row for row. Any thread may call this."""
        try:
            with self._engine.connection.cursor() as cursor:
                return cursor.from_arrow(table).project(columns).to_arrow_table()
        except duckdb.Error as error:
            raise EngineError(error) from None

    def spread(self, select: str, count: int) -> list[Row]:
        [(rows,)] = self.run(f"SELECT COUNT(*) FROM ({select})")
        return self.run(f"FROM ({select}) USING SAMPLE {100 * count / rows:.9f}% (bernoulli, 1)")

    def _fraction(self) -> float | None:
        percent = self.cursor.query_progress()
        return percent / 100 if percent > 0 else None


def path_sql(path: Path) -> str:
    """DuckDB reads a path as a glob, so its wildcards are escaped."""
    return literal("".join(f"[{c}]" if c in "*?[" else c for c in str(path)))


def _process_limit() -> float:
    """The cap that `ulimit` puts on this process's memory, which DuckDB doesn't look at."""
    try:
        import resource
    except ImportError:
        return math.inf
    limits = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
    return min((limit for limit in limits if limit > 0), default=math.inf)

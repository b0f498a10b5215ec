"""CSV, JSON and workbooks: files whose columns have no types of their own."""

import atexit
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import Cancelled, InputError
from ..query.session import Session
from ..readers.grid import Grid
from ..readers.options import ReadOptions
from ..schema import Schema, Table
from ..task import Task
from .file import FileSource, stem_of
from .local import LocalEngine
from .source import Needs, RowSample
from .store import DiskStore, Store
from .text_table import TextTable

# Long enough for a command to have exited, and short enough to be ready for the next question.
_PAUSE_SECONDS = 0.5
_MOST_PRELOADED_BYTES = 2 * 2**30


class TextSource(FileSource):
    def __init__(
        self,
        path: Path,
        read: Callable[[], dict[str, Grid]],
        options: ReadOptions,
        task: Task,
        unsaved_text: str | None,
    ) -> None:
        super().__init__(path, unsaved_text)
        self._tables: dict[str, TextTable] = {}
        self._preloading: tuple[threading.Timer, Task] | None = None
        self._is_closed, self._lock = False, threading.Lock()
        with ThreadPoolExecutor(1) as other:
            starting = other.submit(LocalEngine)
            with self.naming_the_file(), task.step(f"Reading {path.name}"):
                grids = read()
        self._engine = starting.result()
        with self.naming_the_file():
            for name, grid in grids.items():
                self.delimiter, self.field_names = grid.delimiter or None, grid.names
                store = Store()
                if grid.is_large and self.stamp:
                    store = DiskStore(self._engine, (path, name), (self.stamp, options))
                table = self._tables[name] = TextTable(name, grid, options, self._engine, store)
                if not table.can_wait:
                    table.load(None, task)
            self.check_unchanged()

    @property
    def schema(self) -> Schema:
        return Schema(
            tuple(table.table for table in self._tables.values()), name=stem_of(self.path)
        )

    def settle(self, needs: Needs, task: Task) -> None:
        with self.naming_the_file():
            for name, columns in needs.items():
                self._tables[name].load(columns, task)
            self.check_unchanged()

    @contextmanager
    def connect(self, needs: Needs, task: Task) -> Iterator[Session]:
        with self._engine.session(task) as session:
            for name, columns in needs.items():
                self._tables[name].define(columns, session)
            yield session
        with self._lock:
            # A request may outlast its source, if another thread opened the file again.
            if not self._is_closed:
                self._preload()

    def remarks(self, table: str, columns: Sequence[str]) -> list[str]:
        unsaved = ["The editor's unsaved text was read, and the Python code reads the saved file"]
        return self._tables[table].remarks(columns) + unsaved * (self.stamp is None)

    def read_python(self, table: str, columns: Sequence[str], variable: str) -> list[str]:
        return self._tables[table].read_python(columns, variable)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        if self._preloading:
            timer, task = self._preloading
            timer.cancel()
            task.cancel()
            timer.join()

    def _sample(self, table: Table, most: int, task: Task) -> RowSample:
        with self.naming_the_file():
            rows = self._tables[table.name].spread(most, task)
        return super()._sample(table, most, task) if rows is None else RowSample(rows, False, True)

    def _preload(self) -> None:
        """Convert the remaining columns while the user reads the first answer."""
        waiting = [table for table in self._tables.values() if not table.is_loaded]
        if (
            self._preloading
            or not waiting
            or (self.stamp and self.stamp.size > _MOST_PRELOADED_BYTES)
        ):
            return

        def load() -> None:
            # A request that needs these columns will meet the same fault, and report it.
            with suppress(Cancelled, InputError, OSError):
                for table in waiting:
                    table.load(None, task)
            atexit.unregister(self.close)

        timer, task = self._preloading = threading.Timer(_PAUSE_SECONDS, load), Task()
        timer.daemon = True
        atexit.register(self.close)
        timer.start()

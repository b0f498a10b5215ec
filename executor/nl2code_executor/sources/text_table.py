"""A table of text cells, converted to typed columns that are checked against every row."""

import secrets
import threading
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial

from ..code import quoted
from ..errors import InputError
from ..query.session import Row
from ..query.text import identifier, literal, literals, numbered
from ..readers.formats import MISFIT, SPACES, Blank, Format, Text
from ..readers.grid import Grid, NeedsCare, rewritten
from ..readers.inference import Evidence, infer_formats
from ..readers.options import ReadOptions
from ..schema import Table
from ..task import Task
from .local import EngineError, LocalEngine, LocalSession
from .store import Store, Stored

_STRAY_ROW = "a row may be empty, or the header again"
_MISFITS_STUDIED = 30


@dataclass(frozen=True)
class _Loaded:
    stored: Stored
    formats: list[Format]


class TextTable:
    """Formats are guessed from the first rows. A later cell that doesn't fit stops the load, joins
    the evidence, and the load starts again: so nothing is rounded, blanked or dropped.

    Of a large file, the first request converts only the columns that it needs.
    """

    def __init__(
        self, name: str, grid: Grid, options: ReadOptions, engine: LocalEngine, store: Store
    ) -> None:
        self.name = name
        self._grid, self._options, self._engine, self._store = grid, options, engine, store
        self._all = range(len(grid.names))
        self._evidence = [Evidence(Counter(row[place] for row in grid.head)) for place in self._all]
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None
        if stored := store.find():
            self._absorb(stored.misfits, stored.rejected)
            grid.recall(stored.findings)
        self._guessed = self._infer()
        if stored:
            self._loaded = _Loaded(stored, self._guessed)

    @property
    def table(self) -> Table:
        columns = zip(self._grid.names, self._formats, strict=True)
        return Table(self.name, tuple(
            found.column(name)
            for place, (name, found) in enumerate(columns)
            if not (isinstance(found, Blank) and self._grid.is_unnamed(place))
        ))  # fmt: skip

    @property
    def is_loaded(self) -> bool:
        return self._holds(self._all)

    @property
    def can_wait(self) -> bool:
        """Whether loading can be put off: the file is large, and its first rows give every kind."""
        is_open = any(
            isinstance(f, Blank) or (isinstance(f, Text) and f.undecided) for f in self._formats
        )
        return self._grid.is_large and not is_open

    def load(self, columns: Collection[str] | None, task: Task) -> None:
        places = self._all if columns is None else self._places(columns) or [0]
        if self._holds(places):
            return
        with task.step(f"Reading {self.name}"):
            while not self._lock.acquire(timeout=0.05):
                task.check()
        try:
            if not self._holds(places):
                with self._engine.session(task) as session:
                    session.message = f"Reading {self.name}"
                    held = self._loaded.stored.places if self._loaded else []
                    wanted = sorted({*held, *places})
                    self._load(wanted if 2 * len(wanted) <= len(self._all) else self._all, session)
        finally:
            self._lock.release()

    def define(self, columns: Collection[str], session: LocalSession) -> None:
        assert self._loaded
        stored, names = self._loaded.stored, self._grid.names
        named = [f"c{p} AS {identifier(names[p])}" for p in self._places(columns)]
        # With numbers that it needn't count out, the engine finds the top rows from one column.
        order = numbered([*names, "rowid"])[-1:] if stored.path else []
        named += [f"file_row_number AS {identifier(name)}" for name in order]
        session.define(self.name, f"SELECT {', '.join(named) or 1} FROM {stored.relation}", order)

    def spread(self, count: int, task: Task) -> list[Row] | None:
        """Typed rows from all over a large file, without reading it. None if it isn't large."""
        if not self._grid.is_large:
            return None
        places = self._places([column.name for column in self.table.columns])
        values = ", ".join(self._formats[place].read_sql(f"c{place}") for place in places)
        scratch = self._engine.scratch / secrets.token_hex(8)
        with self._engine.session(task) as session:
            if not (cells := self._grid.spread(count)):
                return None
            try:
                return session.run(
                    f"SELECT {values} FROM {rewritten(cells, len(self._all), session, scratch)}"
                )
            finally:
                scratch.unlink(missing_ok=True)

    def remarks(self, columns: Sequence[str]) -> list[str]:
        found = [(self._grid.names[p], self._formats[p].remark) for p in self._places(columns)]
        notes = self._loaded.stored.notes if self._loaded else []
        return [*notes, *(f"Column {name!r} {remark}" for name, remark in found if remark)]

    def read_python(self, columns: Sequence[str], variable: str) -> list[str]:
        formats = {self._grid.names[place]: self._formats[place] for place in self._places(columns)}
        # Left to itself pandas would read the code 007 as a number, and Namibia's NA as missing.
        texts = {name: found for name, found in formats.items() if isinstance(found, Text)}
        converted = {n: f for n, f in formats.items() if not (f.is_plain and self._grid.is_plain)}
        as_text = [*converted, *(name for name, found in texts.items() if found.remark)]
        options: dict[str, object] = {}
        if as_text:
            options["dtype"] = dict.fromkeys(as_text, "str") if self._grid.is_plain else "str"
        if texts or self._options.missing:
            marks = (mark for found in texts.values() for mark in found.missing)
            options |= {
                "keep_default_na": False,
                "na_values": list(dict.fromkeys(["", *self._options.missing, *marks])),
            }
        lines = [f"{variable} = {self._grid.read_python(options)}"]
        if empty := set(self._grid.names) - {column.name for column in self.table.columns}:
            lines.append(f"{variable} = {variable}.drop(columns={quoted(sorted(empty))})")
        for name, found in converted.items():
            if (value := found.python(column := f"{variable}[{quoted(name)}]")) != column:
                lines.append(f"{column} = {value}")
        return lines

    @property
    def _formats(self) -> list[Format]:
        return self._loaded.formats if self._loaded else self._guessed

    def _places(self, columns: Collection[str]) -> list[int]:
        wanted = set(columns)
        return [place for place, name in enumerate(self._grid.names) if name in wanted]

    def _holds(self, places: Sequence[int]) -> bool:
        return bool(self._loaded and self._loaded.stored.holds(places))

    def _infer(self) -> list[Format]:
        return infer_formats(self._evidence, self._options, self._grid.delimiter)

    def _absorb(self, misfits: dict[int, list[str]], rejected: dict[int, list[str]]) -> None:
        for place, cells in misfits.items():
            self._evidence[place].cells.update(cells)
        for place, cells in rejected.items():
            self._evidence[place].rejected.update(cells)

    def _load(self, places: Sequence[int], session: LocalSession) -> None:
        scratch = self._engine.scratch / secrets.token_hex(8)
        raw, blocks = self._grid.relation(session, scratch), self._grid.blocks()
        while True:
            formats = {f"c{place}": self._guessed[place] for place in places}
            quicker = partial(blocks.write, formats, session) if blocks else None
            try:
                try:
                    stored = self._store.save(
                        self._select(raw, places), self._describe(places), session, quicker
                    )
                    break
                except EngineError as error:
                    if MISFIT not in str(error):
                        raise
                    self._study_misfits(raw, places, session)
            except (EngineError, NeedsCare) as error:
                blocks = None
                if _STRAY_ROW in str(error) and len(places) < len(self._all):
                    places = self._all
                elif self._grid.read_with_care():
                    raw = self._grid.relation(session, scratch)
                else:
                    raise
        if str(scratch.name) not in stored.relation:
            scratch.unlink(missing_ok=True)
        self._loaded = _Loaded(stored, self._guessed)

    def _describe(self, places: Sequence[int]) -> Stored:
        head = (
            [{row[place] for row in self._grid.head} for place in self._all]
            if self._grid.is_large
            else []
        )
        misfits = {
            p: [c for c in self._evidence[p].cells if c not in seen] for p, seen in enumerate(head)
        }
        rejected = {place: sorted(found.rejected) for place, found in enumerate(self._evidence)}
        return Stored("", list(places), self._grid.notes, misfits, rejected, self._grid.findings)

    def _select(self, raw: str, places: Sequence[int]) -> str:
        values = (f"{self._guessed[p].checked_sql(f'c{p}')} AS c{p}" for p in places)
        return f"SELECT {', '.join(values)} FROM {self._checked(raw, places)}"

    def _checked(self, raw: str, places: Sequence[int]) -> str:
        """The rows, with an error at any that may not be data."""
        if not self._grid.may_have_stray_rows:
            return raw
        columns, headings = [f"c{place}" for place in sorted({0, *places})], self._grid.headings
        is_data = _has_cells_sql(columns)
        if named := [column for column in columns if column in headings]:
            is_data += f" AND ({named[-1]} IN ({literals(headings[named[-1]])})) IS NOT TRUE"
        # Columns that aren't being read may clear such a row. If not, the careful reader notes it.
        return f"{raw} WHERE CASE WHEN {is_data} THEN true ELSE error({literal(_STRAY_ROW)}) END"

    def _study_misfits(self, raw: str, places: Sequence[int], session: LocalSession) -> None:
        tests = {f"c{p}": self._guessed[p].misfit_sql(f"c{p}") for p in places}
        lists = (
            f"approx_top_k(CASE WHEN {test} THEN {x} END, {_MISFITS_STUDIED})"
            for x, test in tests.items()
        )
        [found] = session.run(f"SELECT {', '.join(lists)} FROM {self._checked(raw, places)}")
        misfits = {
            place: sorted(cells) for place, cells in zip(places, found, strict=True) if cells
        }
        if not misfits:
            raise InputError("it changed while it was being read")
        self._absorb(misfits, {})
        formats = self._infer()
        self._absorb(
            {}, {p: cells for p, cells in misfits.items() if formats[p] == self._guessed[p]}
        )
        self._guessed = self._infer()


def _has_cells_sql(columns: Sequence[str]) -> str:
    """Whether a row holds more than spaces. Trimming is slow, and few rows need it."""
    is_evident = " OR ".join(f"{column} BETWEEN '!' AND '~'" for column in columns)
    trimmed = f"trim(concat({', '.join(columns)}), {literal(SPACES)})"
    return f"CASE WHEN {is_evident} THEN true ELSE {trimmed} <> '' END"

"""Where converted columns are kept: in memory, or for a large file in the cache, as Parquet."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ..folders import cache_folder, trim
from ..query.text import literal
from ..task import Task
from .local import EngineError, LocalEngine, LocalSession, path_sql

MOST_CACHED_BYTES = 4 * 2**30
# Raise this when a file would be read differently, so that older copies aren't used.
_VERSION = 6
_PARQUET = (
    "FORMAT parquet, COMPRESSION snappy, WRITE_BLOOM_FILTER false, DICTIONARY_SIZE_LIMIT 4096"
)


@dataclass(frozen=True)
class Stored:
    relation: str
    places: list[int]
    notes: list[str]
    misfits: dict[int, list[str]]
    """By column, the cells beyond the first rows that its format rests on."""
    rejected: dict[int, list[str]]
    findings: dict[str, Any]
    path: Path | None = None

    def holds(self, places: Sequence[int]) -> bool:
        return set(places) <= set(self.places) and (self.path is None or self.path.exists())


Writer = Callable[[Path, str], bool]
"""Writes Parquet with a note in its metadata, and says whether it could."""


class Store:
    """Keeps a table in the engine's memory."""

    def find(self) -> Stored | None:
        return None

    def save(
        self, select: str, about: Stored, session: LocalSession, quicker: Writer | None = None
    ) -> Stored:
        name = f"loaded_{secrets.token_hex(8)}"
        session.run(f"CREATE TABLE {name} AS {select}")
        return replace(about, relation=name)


class DiskStore(Store):
    """Each copy is one file that appears whole or not at all, so processes can share the cache."""

    def __init__(self, engine: LocalEngine, table: object, version: object) -> None:
        self._engine = engine
        self._table, self._version = _digest(table), _digest((_VERSION, version))

    def find(self) -> Stored | None:
        """The copy with the most columns. A damaged one is as good as none."""
        with suppress(OSError, EngineError, ValueError), self._engine.session(Task()) as session:
            path = max(cache_folder("tables").glob(f"{self._table}-{self._version}-*.parquet"))
            [(text,)] = session.run(
                f"SELECT decode(value) FROM parquet_kv_metadata({path_sql(path)})"
            )
            about = json.loads(text)
            for part in ("misfits", "rejected"):
                about[part] = {int(place): cells for place, cells in about[part].items()}
            os.utime(path)
            return _at(path, Stored(**about))
        return None

    def save(
        self, select: str, about: Stored, session: LocalSession, quicker: Writer | None = None
    ) -> Stored:
        try:
            return self._write(select, about, session, quicker)
        except (OSError, EngineError) as error:
            if isinstance(error, EngineError) and not error.is_about_disk:
                raise
        # With no room for a copy, check every cell once, and then read the file for each query.
        session.run(f"SELECT COUNT(COLUMNS(*)) FROM ({select})")
        return replace(about, relation=f"({select})")

    def _write(
        self, select: str, about: Stored, session: LocalSession, quicker: Writer | None
    ) -> Stored:
        folder = cache_folder("tables")
        name = f"{self._table}-{self._version}-{len(about.places):04}-{_digest(about.places)}"
        partial = folder / f"{secrets.token_hex(8)}.partial"
        note = json.dumps(asdict(about))
        try:
            if not (quicker and quicker(partial, note)):
                options = f"{_PARQUET}, KV_METADATA {{nl2code: {literal(note)}}}"
                session.run(f"COPY ({select}) TO {literal(str(partial))} ({options})")
            path = partial.replace(folder / f"{name}.parquet")
        finally:
            partial.unlink(missing_ok=True)
        for older in folder.glob(f"{self._table}-*"):
            if self._version not in older.name:
                with suppress(OSError):
                    older.unlink()
        trim(folder, MOST_CACHED_BYTES)
        return _at(path, about)


def _at(path: Path, about: Stored) -> Stored:
    relation = f"read_parquet({path_sql(path)}, hive_partitioning = false)"
    return replace(about, relation=relation, path=path)


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:20]

"""Converts a large, regular CSV file to Parquet with Arrow, for half of DuckDB's effort.

Arrow only splits the rows and reads plain numbers. Each other distinct cell of a block goes
through its format's SQL, so a cell means the same here as in any other file.
"""

import os
from collections import deque
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from functools import reduce
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import compute, csv, parquet

from ..sources.local import LocalSession
from .formats import SPACES, Format, Number, Text
from .grid import LONGEST_ROW_BYTES, Headings, NeedsCare
from .text_file import TextFile

BLOCK_BYTES = 2**24
_THREADS = min(os.cpu_count() or 1, 8)


class _Irregular(Exception):
    """Readers could disagree on the file's rows."""


class Blocks:
    """The rows below a file's first `skipped` lines, in blocks that are read side by side."""

    def __init__(
        self, file: TextFile, skipped: int, delimiter: str, width: int, headings: Headings
    ) -> None:
        self._file, self._skipped, self._delimiter = file, skipped, delimiter
        self._names = [f"c{place}" for place in range(width)]
        self._headings = headings
        self._fraction = 0.0

    def write(
        self, formats: Mapping[str, Format], session: LocalSession, path: Path, about: str
    ) -> bool:
        """False if the file turns out to need DuckDB."""
        ordered = [name for name, found in formats.items() if not isinstance(found, Text)]
        with (
            suppress(_Irregular),
            session.task.step(session.message, fraction=lambda: self._fraction),
            closing(self._tables(formats, session)) as tables,
        ):
            if (first := next(tables, None)) is None:
                return False
            with parquet.ParquetWriter(
                path,
                first.schema,
                compression="none",
                dictionary_pagesize_limit=2**15,
                write_statistics=ordered,
                store_schema=False,
            ) as writer:
                writer.add_key_value_metadata({"nl2code": about})
                for table in chain([first], tables):
                    session.task.check()
                    writer.write_table(table)
            return True
        if self._file.has_spaced_quotes(self._delimiter):
            raise NeedsCare("it has spaces round its quotes")
        return False

    def _tables(
        self, formats: Mapping[str, Format], session: LocalSession
    ) -> Generator[pa.Table, None, None]:
        pending: deque[Future[pa.Table]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            for span in self._spans():
                pending.append(pool.submit(self._table, span, formats, session))
                if len(pending) > _THREADS:
                    yield pending.popleft().result()
            yield from (future.result() for future in pending)

    def _spans(self) -> Iterator[range]:
        """Where each block's lines lie, from the line end above: Arrow drops a leading U+FEFF."""
        start, size = self._file.offset_of(self._skipped), self._file.size
        with self._file.binary() as file:
            while start < size:
                self._fraction = start / size
                file.seek(start + BLOCK_BYTES)
                if len(file.readline(LONGEST_ROW_BYTES)) == LONGEST_ROW_BYTES:
                    raise _Irregular
                yield range(max(start - 1, 0), start := file.tell())

    def _table(self, span: range, formats: Mapping[str, Format], session: LocalSession) -> pa.Table:
        with self._file.binary() as file:
            file.seek(span.start)
            block = file.read(len(span))
        cells = self._split(block, list(dict.fromkeys([self._names[0], *formats])))
        if self._may_repeat_header(cells):
            raise _Irregular
        values = pa.table({name: _values(cells[name], formats[name], session) for name in formats})
        # Whether such a row is empty may depend on columns that aren't being read.
        if _has_blank_row(cells, values):
            raise _Irregular
        return values

    def _may_repeat_header(self, cells: pa.Table) -> bool:
        named = [name for name in cells.column_names if name in self._headings]
        return any(
            _any(compute.equal(cells[name], heading))
            for name in named[-1:]
            for heading in self._headings[name]
        )

    def _split(self, block: bytes, names: list[str]) -> pa.Table:
        has_quotes = b'"' in block
        if has_quotes and not self._is_well_quoted(block):
            raise _Irregular
        try:
            return csv.read_csv(
                pa.py_buffer(block),
                csv.ReadOptions(use_threads=False, column_names=self._names),
                csv.ParseOptions(
                    delimiter=self._delimiter,
                    quote_char=has_quotes and '"',
                    newlines_in_values=has_quotes,
                ),
                csv.ConvertOptions(
                    include_columns=names,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except ValueError:
            raise _Irregular from None

    def _is_well_quoted(self, block: bytes) -> bool:
        """Whether quotes only ever surround cells. Arrow would let a stray one swallow rows."""
        text = np.frombuffer(block, np.uint8)
        quotes = np.flatnonzero(text == ord('"'))
        outside = text.take(np.append(quotes[0::2] - 1, quotes[1::2] + 1), mode="clip").tobytes()
        return len(quotes) % 2 == 0 and not outside.strip(f'"\r\n{self._delimiter}'.encode())


def _values(cells: pa.ChunkedArray, found: Format, session: LocalSession) -> pa.Array:
    if (numbers := _plain_numbers(cells, found)) is not None:
        return numbers
    coded = cells.dictionary_encode().combine_chunks()
    distinct = pa.table({"x": coded.dictionary})
    values = session.project(distinct, found.checked_sql("x"))[0].combine_chunks()
    if not isinstance(found, Text):
        return values.take(coded.indices)
    return coded if values == coded.dictionary else values.take(coded.indices).dictionary_encode()


def _plain_numbers(cells: pa.ChunkedArray, found: Format) -> pa.ChunkedArray | None:
    """The numbers, unless a cell needs the format's judgement, as NaN and 007 do."""
    if type(found) is not Number or found.is_huge or found.missing:
        return None
    with suppress(pa.ArrowInvalid):
        if found.kind == "number":
            numbers = cells.cast(pa.float64())
            return None if _any(numbers.is_nan()) else numbers
        numbers = cells.cast(pa.int64())
        return numbers if numbers.cast(pa.string()) == cells else None
    return None


def _has_blank_row(cells: pa.Table, values: pa.Table) -> bool:
    """Trimming is slow, so only the rows that have no value are looked at."""
    if not all(column.null_count for column in values.columns):
        return False
    rows = cells.filter(reduce(compute.and_, map(compute.is_null, values.columns)))
    blanks = (compute.equal(compute.utf8_trim(column, SPACES), "") for column in rows.columns)
    return _any(reduce(compute.and_, (compute.coalesce(blank, True) for blank in blanks)))


def _any(flags: pa.ChunkedArray) -> bool:
    return bool(compute.any(flags).as_py())

"""CSV, TSV and their relatives."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..code import call, quoted
from ..errors import InputError
from ..sources.local import LocalSession
from .grid import LONGEST_ROW_BYTES, Grid, Headings, csv_sql, rewritten
from .inference import is_value
from .options import ReadOptions
from .outline import Outline
from .rows import Cells
from .text_file import TextFile

if TYPE_CHECKING:
    from .blocks import Blocks

_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
_NO_DELIMITER = "\x1f"
_QUOTINGS: tuple[dict[str, Any], ...] = ({}, {"escapechar": "\\"}, {"quoting": csv.QUOTE_NONE})
_LARGE_BYTES = 16 * 2**20
_SAMPLED_PLACES = 200

csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW_BYTES // 2))


class DelimitedGrid(Grid):
    """Arrow or DuckDB reads a long, regular file. Any other goes through Python's `csv` first."""

    def __init__(self, file: TextFile, options: ReadOptions) -> None:
        self._file, head = file, file.head
        if head.count("\0") > 0.1 * len(head) or head.startswith(("PK\x03\x04", "%PDF")):
            raise InputError("it isn't a text file; if it is UTF-16 with no mark, set --encoding")
        self.delimiter = options.delimiter or _delimiter_of(head)
        self._quoting, rows = self._parse_head(head)
        self._outline = Outline.of(rows, options.header_row)
        self.names = self._outline.names
        self.head = list(self._outline.body(rows, is_whole=file.is_short))
        self.is_large = file.size * (5 if file.is_gzipped else 1) > _LARGE_BYTES
        self._has_spaces = self._is_spaced(head)
        above = "".join(cell for row in rows[: self._outline.start] for cell in row)
        is_regular = not (self._quoting or self._has_spaces or re.search("[\r\n]", above))
        self._is_direct = is_regular and file.is_saved_as_utf_8 and not file.is_short
        self._is_direct &= not self._outline.has_rows_like_data

    @property
    def notes(self) -> list[str]:
        notes = self._file.notes + self._outline.notes + self._outline.body_notes
        is_expected = "\t" if ".tsv" in self._file.path.name.lower() else ","
        if self.delimiter not in (is_expected, _NO_DELIMITER):
            notes.insert(
                0,
                f"The fields were split at {_DELIMITERS.get(self.delimiter, repr(self.delimiter))}",
            )
        return notes

    @property
    def is_plain(self) -> bool:
        return not self._outline.body_notes

    @property
    def may_have_stray_rows(self) -> bool:
        return self._is_direct

    @property
    def headings(self) -> Headings:
        return {f"c{place}": cells for place, cells in self._outline.headings.items()}

    @property
    def findings(self) -> dict[str, Any]:
        notes, trim = self._outline.body_notes, self._outline.trim_python
        return {"encoding": self._file.encoding, "notes": notes, "trim": trim}

    def recall(self, findings: dict[str, Any]) -> None:
        self._file.encoding = findings["encoding"]
        self._outline.body_notes, self._outline.trim_python = findings["notes"], findings["trim"]
        self._is_direct &= self._file.is_saved_as_utf_8 and self.is_plain

    def is_unnamed(self, place: int) -> bool:
        return self._outline.is_unnamed(place)

    def read_with_care(self) -> bool:
        was_direct, self._is_direct = self._is_direct, False
        return was_direct

    def relation(self, session: LocalSession, scratch: Path) -> str:
        if self._is_direct and self._outline.may_end_in_footer(self._rows_near(-(2**16), 2**16)):
            self._is_direct = False
        # Arrow's blocks check their own quotes.
        if self._is_direct and not self.blocks() and self._file.has_spaced_quotes(self.delimiter):
            self._is_direct = False
        if self._is_direct:
            compression = "gzip" if self._file.is_gzipped else "none"
            options = f"skip = {self._outline.start}, compression = '{compression}'"
            return csv_sql(self._file.path, len(self.names), self.delimiter, options)
        with self._file.lines() as lines:
            rows = self._outline.body(self._parse(lines, self._quoting))
            return rewritten(rows, len(self.names), session, scratch)

    def blocks(self) -> "Blocks | None":
        repays_the_import = self._file.size > 4 * _LARGE_BYTES
        if self._file.is_gzipped or not (self._is_direct and repays_the_import):
            return None
        from .blocks import Blocks

        return Blocks(
            self._file, self._outline.start, self.delimiter, len(self.names), self.headings
        )

    def spread(self, count: int) -> Sequence[Cells]:
        if self._file.is_gzipped or self._file.encoding == "utf_16":
            return []
        step, each = self._file.size // _SAMPLED_PLACES, count // _SAMPLED_PLACES + 1
        row_bytes = len(self._file.head) // max(len(self.head), 1) + 1
        places = (
            self._rows_near(step * n, (each + 2) * row_bytes) for n in range(1, _SAMPLED_PLACES)
        )
        rows = (row for rows in places for row in rows[:-1] if len(row) == len(self.names))
        return [*self.head[:each], *(row for row in rows if not self._outline.is_header(row))]

    def read_python(self, options: dict[str, object]) -> str:
        outline, layout = self._outline, dict(self._quoting)
        if self.delimiter != ",":
            layout["sep"] = self.delimiter
        if self._file.encoding != "utf_8":
            layout["encoding"] = self._file.encoding
        if self._has_spaces:
            layout["skipinitialspace"] = True
        if list(outline.header) != self.names or outline.start > outline.header_index + 1:
            layout |= {"skiprows": outline.start, "names": self.names, "index_col": False}
        elif outline.header_index:
            layout["skiprows"] = outline.header_index
        code = call("pd.read_csv", quoted(str(self._file.path)), **layout, **options)
        return code + outline.trim_python

    def _parse(self, lines: Iterable[str], quoting: dict[str, Any]) -> Iterator[Cells]:
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=True, strict=True, **quoting
        )
        start = 1
        try:
            for row in reader:
                yield row
                start = reader.line_num + 1
        except csv.Error as error:
            cause = (
                "a very long cell"
                if "limit" in str(error)
                else "a quote that is stray or never closed"
            )
            raise InputError(f"the row at line {start} has {cause} ({error})") from None

    def _parse_head(self, head: str) -> tuple[dict[str, Any], list[Cells]]:
        """Standard quoting, or else backslashes, or in a TSV file no quoting at all."""
        errors = []
        for quoting in _QUOTINGS[: 3 if self.delimiter == "\t" else 2]:
            rows: list[Cells] = []
            try:
                rows.extend(self._parse(io.StringIO(head, newline=""), quoting))
            except InputError as error:
                # The head of a long file may end inside a quoted cell.
                if self._file.is_short or "end of data" not in str(error):
                    errors.append(error)
                    continue
            return quoting, rows
        raise errors[0]

    def _is_spaced(self, head: str) -> bool:
        """Whether a space follows each delimiter, which DuckDB would take for part of the cell."""
        unquoted = re.sub(r'"[^"]*"', '"', head)
        gap = f"{self.delimiter} "
        return gap in unquoted.partition("\n")[0] or f'{gap}"' in unquoted

    def _rows_near(self, offset: int, size: int) -> list[Cells]:
        """The rows in a stretch of the file. One that starts in a quoted cell is nonsense."""
        with self._file.binary() as file:
            end = file.seek(0, io.SEEK_END) if offset < 0 else 0
            file.seek(max(end + offset, 0))
            text = file.read(size).decode(self._file.encoding, "replace")
        text = re.sub(r"\A[^\r\n]*(?:\r\n?|\n)?", "", text)
        rows: list[Cells] = []
        with suppress(InputError):
            rows.extend(self._parse(io.StringIO(text, newline=""), self._quoting))
        return rows


def _delimiter_of(head: str) -> str:
    """The delimiter that splits most rows alike. In a tie the comma loses: it may be decimal."""
    if declared := re.match(r'"?sep=(.)"?[\r\n]', head):
        return declared[1]
    scores = {}
    for delimiter in _DELIMITERS:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            reader = csv.reader(
                io.StringIO(head, newline=""), delimiter=delimiter, skipinitialspace=True
            )
            rows.extend(islice((row for row in reader if "".join(row).strip()), 200))
        widths = Counter(len(row) for row in rows if len(row) > 1)
        for width, count in widths.most_common(1):
            first = next(place for place, row in enumerate(rows) if len(row) > 1)
            # Under a lone heading, 1,5 or a few "Smith, Jo" are one column and not two.
            is_one_column = first > 0 and (
                2 * widths.total() <= len(rows) - first
                or (delimiter == "," and is_value(",".join(rows[first])))
            )
            if not is_one_column:
                scores[delimiter] = (count, width if delimiter != "," else 0)
    return max(
        scores,
        key=lambda delimiter: scores[delimiter],
        default=_NO_DELIMITER if "," in head else ",",
    )

"""A table whose cells are still text, as DuckDB can read it."""

import csv
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import InputError
from ..query.text import literal
from ..sources.local import LocalSession, path_sql
from .rows import Cells

if TYPE_CHECKING:
    from .blocks import Blocks

LONGEST_ROW_BYTES = 2**22

Headings = Mapping[str, Sequence[str]]
"""By column, the cells that it may hold where the header is repeated."""


class NeedsCare(InputError):
    """Only Python's `csv` can be trusted with the file."""


class Grid(ABC):
    names: list[str]
    head: Sequence[Cells]
    """The first data rows."""
    delimiter = ""
    """Empty where the file has numbers of its own."""
    is_large = False

    @abstractmethod
    def relation(self, session: LocalSession, scratch: Path) -> str:
        """SQL for the data rows, as text columns c0, c1 and so on. May write the file `scratch`."""

    @abstractmethod
    def read_python(self, options: dict[str, object]) -> str:
        """An expression that reads the rows, given `dtype` and other options of `read_csv`."""

    @property
    def notes(self) -> list[str]:
        return []

    @property
    def is_plain(self) -> bool:
        """Whether pandas finds the same rows unaided, and so the same types."""
        return False

    @property
    def may_have_stray_rows(self) -> bool:
        """Whether empty rows and repeats of the header are still in `relation`."""
        return False

    @property
    def headings(self) -> Headings:
        return {}

    @property
    def findings(self) -> dict[str, Any]:
        """What `read_python` needs, and only a pass over all the rows shows."""
        return {}

    def recall(self, findings: dict[str, Any]) -> None:  # noqa: B027
        """Take up the findings of the pass that made a cached copy."""

    def blocks(self) -> "Blocks | None":
        """A quicker way to the rows of `relation`, if the file allows one."""
        return None

    def read_with_care(self) -> bool:
        """After DuckDB failed on the file, turn to a slower way. False if there is none left."""
        return False

    def is_unnamed(self, place: int) -> bool:
        return False

    def spread(self, count: int) -> Sequence[Cells]:
        """About so many rows from all over a large file, or none where that would be costly."""
        return []


def cell_of(value: object) -> str:
    """The text for a value that has a type of its own, which can be read in only one way."""
    if isinstance(value, float):
        if value.is_integer() and abs(value) < 2**53:
            return str(int(value))
        # With a fourth decimal, 1.234 can't be taken for a thousand and more.
        return f"{value}0" if re.fullmatch(r"-?\d{1,3}\.\d{3}", str(value)) else str(value)
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


def rewritten(rows: Iterable[Cells], width: int, session: LocalSession, scratch: Path) -> str:
    """Write rows in the one dialect of CSV that needs no guessing, and give SQL that reads them."""
    rows = iter(rows)
    with (
        session.task.step(session.message),
        scratch.open("w", encoding="utf-8", errors="replace", newline="") as file,
    ):
        writer = csv.writer(file)
        while batch := list(islice(rows, 20_000)):
            session.task.check()
            writer.writerows(batch)
    return csv_sql(scratch, width, ",", "new_line = '\\r\\n'")


def csv_sql(path: Path, width: int, delimiter: str, options: str) -> str:
    columns = ", ".join(f"c{place}: 'TEXT'" for place in range(width))
    return (
        f"read_csv({path_sql(path)}, auto_detect = false, header = false, columns = {{{columns}}}, "
        f"delim = {literal(delimiter)}, quote = '\"', escape = '\"', hive_partitioning = false, "
        f"max_line_size = {LONGEST_ROW_BYTES}, {options})"
    )

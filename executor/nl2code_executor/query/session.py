"""What queries need from an engine, for the length of one request."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from ..task import Task
from .text import identifier

Row = tuple[Any, ...]


class Session(ABC):
    has_quantiles = True
    """Whether PERCENTILE_CONT can be used. If not, quantiles come from ranks."""
    has_quantile_lists = False
    """Whether one aggregate can give a list of quantiles, from one copy of the values."""
    has_moments = True
    """Whether VAR_SAMP and CORR can be used. If not, they come from sums about the mean."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.log: list[str] = []

    def fetch(self, sql: str, *, logged: bool = True) -> list[Row]:
        """Run a query written in DuckDB's dialect."""
        sql = self.translate(sql)
        if logged:
            self.log.append(sql)
        return self.run(sql)

    def translate(self, sql: str) -> str:
        return sql

    @abstractmethod
    def run(self, sql: str) -> list[Row]:
        """Run a query written in the engine's own dialect."""

    def table_sql(self, table: str) -> str:
        return identifier(table)

    def row_order(self, table: str) -> Sequence[str]:
        """The columns that give a table's own order, where reading it plainly doesn't."""
        return ()

    def column_sql(self, table: str, column: str, sql: str) -> str:
        """Wrap a column so that it holds its kind: NULL when missing, 0 or 1 when boolean."""
        return sql

    def spread(self, select: str, count: int) -> list[Row]:
        """About so many rows from all over a result, or none where that would be costly."""
        return []

"""A short way to write labels, and to compare results."""

import contextlib
import io
import math
import warnings

import pandas as pd
import pytest

from nl2code_executor import Label, Step, execute, open_source
from nl2code_executor.sources import opening


def step(sub_kind, *columns, params=()):
    return Step(sub_kind, columns, tuple(params))


def where(column, *params):
    return step("where", column, params=params)


def by(*columns, per=None):
    return step("group_by", *columns, params=[per] if per else [])


def having(*params):
    return step("having", params=params)


def order(*column, direction="asc"):
    return step("order_by", *column, params=[direction])


def top(count):
    return step("limit", params=[count])


def label(*steps, table=""):
    return Label(steps[0].pattern.main_kind or "query", table, steps)


def ask(spec, *steps, table="", **options):
    return execute(open_source(spec, **options), label(*steps, table=table))


def rows(spec, *steps, **options):
    return ask(spec, *steps, **options).tables[0].rows


def close_files():
    while opening._open:
        opening._open.popitem()[1].close()


def assert_same(actual, expected, tolerance=1e-9):
    """Numbers agree to the tolerance, and whole numbers and everything else exactly."""

    def near(cell):
        is_float = isinstance(cell, float)
        return pytest.approx(cell, rel=tolerance, abs=tolerance / 1000) if is_float else cell

    assert actual == [[near(cell) for cell in row] for row in expected]


def run_python(code, **variables):
    """Run an answer's code as a user would, and return its variables."""
    import matplotlib

    matplotlib.use("agg")
    import matplotlib.pyplot as plt

    plt.close("all")
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        exec(code, variables)
    if connection := variables.get("connection"):
        connection.close()
    return variables


def as_rows(result, grouped):
    """What the code computed, in the shape of an answer's table."""
    if isinstance(result, dict):
        keys = (key if isinstance(key, tuple) else (key,) for key in result)
        found = [[*key, *values] for key, values in zip(keys, result.values(), strict=True)]
    elif isinstance(result, pd.Series):
        found = _records(result.reset_index(name="")) if grouped else [list(result)]
    else:
        found = _records(result) if isinstance(result, pd.DataFrame) else [[result]]
    return [[_cell(value) for value in row] for row in found]


def _records(frame):
    return list(frame.astype(object).itertuples(index=False))


def _cell(value):
    if pd.isna(value):
        return None
    if isinstance(value, pd.Period):
        return str(value).replace("Q", "-Q")
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    value = value.item() if hasattr(value, "item") else value
    return None if isinstance(value, float) and math.isinf(value) else value

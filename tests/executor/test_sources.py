"""Opening sources, keeping them fresh, and leaving them as they were."""

import math
import os
import random
import resource
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from scipy.stats import trim_mean

from nl2code_executor import Cancelled, InputError, Task, execute, open_source
from nl2code_executor.query.fields import number_cell
from nl2code_executor.sources import local, store

from . import shop
from .helpers import (
    as_rows,
    ask,
    assert_same,
    by,
    close_files,
    label,
    order,
    rows,
    run_python,
    step,
    top,
    where,
)
from .suite import LABELS

TOTAL = step("sum", "x")


def sqlite_file(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
    return path


@pytest.mark.parametrize("kind", ["frame", "parquet"])
@pytest.mark.parametrize("name", ["everything", "two keys", "huge integers", "booleans as numbers"])
def test_typed_sources_agree_with_the_csv_file(sales_csv, tmp_path, kind, name):
    frame = shop.frame()
    frame.to_parquet(tmp_path / "sales.parquet")
    answer = execute(
        open_source(frame if kind == "frame" else tmp_path / "sales.parquet"), LABELS[name]
    )
    assert_same(answer.tables[0].rows, execute(open_source(sales_csv), LABELS[name]).tables[0].rows)
    assert_same(answer.tables[0].rows, as_rows(run_python(answer.python, df=frame)["result"], True))


def test_a_frame_with_awkward_columns():
    frame = pd.DataFrame({
        0: [1.5, float("nan")],
        "mixed": [1, "a"],
        "day": ["2024-01-31", None],
        "money": [Decimal("0.10"), Decimal("0.25")],
        "kind": pd.Categorical(["a", None]),
        "single": pd.array([0.1, 0.2], "float32"),
    }, index=pd.Index(["p", "q"], name="key"))  # fmt: skip
    assert rows(frame, step("select")) == [
        ["p", 1.5, "1", "2024-01-31", 0.1, "a", 0.1],
        ["q", None, "a", None, 0.25, None, 0.2],
    ]
    assert open_source(frame).schema.table().column("day").kind == "date"


@pytest.mark.parametrize("is_large", [False, True])
def test_a_changed_file_is_read_again_even_with_the_same_size_and_time(write, request, is_large):
    if is_large:
        request.getfixturevalue("as_large")
    path = write("x\n1\n2\n")
    source, before = open_source(path), path.stat()
    assert source is open_source(path.as_uri())
    assert execute(source, label(TOTAL)).tables[0].rows == [[3]]
    write("x\n1\n7\n")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert execute(source, label(TOTAL)).tables[0].rows == [[8]]
    path.unlink()
    with pytest.raises(InputError, match="No such file"):
        execute(source, label(TOTAL))


def test_unsaved_text_stands_in_for_the_file(write):
    path = write("x\n1\n")
    assert rows(path, TOTAL, text="x\n5\n6\n") == [[11]]
    assert rows(path, TOTAL) == [[1]]


def test_a_large_file_is_converted_once_and_only_as_far_as_needed(write, as_large):
    path = write("k,x,y\n" + "a,1,2\n" * 50_000 + "b,1.5,3\n")
    assert rows(path, TOTAL) == [[50_001.5]]
    [copy] = as_large.iterdir()
    assert duckdb.read_parquet(str(copy)).columns == ["c1"]
    assert as_large.stat().st_mode & 0o077 == 0

    close_files()
    assert open_source(path).schema.table().column("x").kind == "number"
    assert rows(path, step("max", "x")) == [[1.5]]
    assert list(as_large.iterdir()) == [copy]
    assert rows(path, step("max", "y"), by("k")) == [["a", 2], ["b", 3]]


def test_the_cache_is_bounded_and_may_be_damaged_or_emptied(write, as_large, monkeypatch):
    monkeypatch.setattr(store, "MOST_CACHED_BYTES", 1)
    first, second = write("x\n1\n", "a.csv"), write("x\n2\n", "b.csv")
    assert [rows(path, TOTAL) for path in (first, second, first)] == [[[1]], [[2]], [[1]]]
    [copy] = as_large.iterdir()
    copy.write_bytes(b"damaged")
    close_files()
    assert rows(first, TOTAL) == [[1]]


def test_no_cache_folder_is_no_obstacle(write, as_large):
    as_large.parent.write_text("a file is in the way")
    path = write("x\n" + "1\n" * 200_000 + "0.5\n")
    assert rows(path, TOTAL) == [[200_000.5]]
    assert ask(path, step("histogram", "x")).figure.exists()


@pytest.mark.parametrize("odd_row", ["", '5" nail,0\n'], ids=["by Arrow", "by DuckDB"])
def test_a_cache_that_fills_up_is_no_obstacle(write, as_large, odd_row):
    path = write("k,x\n" + "".join(f"a,{n}.5\n" for n in range(200_000)) + odd_row)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    # There is room to start the copy, and not to finish it.
    resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, usual[1]))
    try:
        assert rows(path, TOTAL) == [[200_000**2 / 2]]
        assert rows(path, step("max", "x")) == [[199_999.5]]
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert list(as_large.iterdir()) == []


def test_a_closed_source_answers_but_starts_no_work_in_the_background(write, as_large):
    source = open_source(write("x,y\n1,2\n"))
    close_files()
    assert execute(source, label(TOTAL)).tables[0].rows == [[1]]
    assert source._preloading is None


def test_threads_share_a_source(write, as_large):
    path = write("x,y\n" + "1,2\n" * 1000)
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(lambda name: rows(path, step("sum", name)), "xyxyxyxy"))
    assert totals == [[[1000]], [[2000]]] * 4


@pytest.mark.parametrize(
    "name", ["median by size", "iqr", "outliers", "median_abs_deviation", "box by size"]
)
def test_quantiles_of_more_rows_than_fit_in_memory_are_the_same(sales_csv, monkeypatch, name):
    usual = execute(open_source(sales_csv), LABELS[name])
    monkeypatch.setattr(local, "_QUANTILE_BYTES_PER_ROW", 2**60)
    spilling = execute(open_source(sales_csv), LABELS[name])
    assert "PERCENTILE_CONT" not in spilling.sql
    assert_same(spilling.tables[0].rows, usual.tables[0].rows)


@pytest.mark.parametrize("share", [0, 0.1, 0.25, 0.29, 0.499])
def test_a_trimmed_mean_is_scipys_wherever_the_cut_falls(write, share):
    rng = random.Random(0)
    groups = {size: [rng.randrange(size * 3) / 2 for _ in range(size)] for size in range(1, 101)}
    groups[0] = [-math.inf, *range(8), 1e300]
    lines = "".join(f"{key},{x}\n" for key, values in sorted(groups.items()) for x in values)
    found = rows(write(f"k,x\n{lines}"), step("trimmed_mean", "x", params=[share]), by("k"))
    expected = [[key, number_cell(trim_mean(groups[key], share))] for key in sorted(groups)]
    assert_same(found, expected)


def test_ties_among_a_large_files_top_rows_go_to_the_earliest(write, as_large):
    path = write("RowID,x\n" + "".join(f"{-n},{n % 1000}.5\n" for n in range(50_000)))
    found = rows(path, step("select"), order("x", direction="desc"), top(2))
    assert found == [[-999, 999.5], [-1999, 999.5]]


def test_values_for_linking(write):
    source = open_source(
        write("name,sex,n\n" + "".join(f"Name {i},{'FMM'[i % 3]},{i}\n" for i in range(3000)))
    )
    sex, name, n = (source.summary("table", column) for column in ("sex", "name", "n"))
    assert (sex.values, sex.is_complete, sex.unique) == (("M", "F"), True, False)
    assert (len(name.values), name.is_complete, name.unique) == (2000, False, True)
    assert (n.low, n.high) == (0, 2999)
    assert source.find_values("table", "name", ["name 2999", "nobody"]) == {
        "name 2999": "Name 2999"
    }


def test_a_large_sorted_file_is_sampled_from_end_to_end_without_loading(write, as_large):
    source = open_source(
        write("land,x\n" + "".join(f"{land},1\n" * 40_000 for land in ("Chad", "Laos", "Peru")))
    )
    assert set(source.summary("table", "land").values) == {"Chad", "Laos", "Peru"}
    assert not list(as_large.iterdir())


def test_sqlite_columns_take_their_kinds_from_their_values(tmp_path):
    path = sqlite_file(tmp_path / "loose.db", """
        CREATE TABLE t (power TEXT, gaps INTEGER, late INTEGER, dirty INTEGER, zip TEXT,
            name TEXT COLLATE NOCASE);
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
            INSERT INTO t SELECT '9', 1, 1, 1, '01234', 'a' FROM n;
        INSERT INTO t VALUES ('130', '', 2.5, 'oops', '99999', 'A'),
            ('null', 'NA', 1, 1, NULL, 'a');
    """)  # fmt: skip
    steps = [step("max", "power"), step("mean", "gaps"), step("max", "late"), step("min", "zip")]
    assert rows(path, *steps, step("distinct_count", "name")) == [[130, 1.0, 2.5, "01234", 2]]
    with pytest.raises(InputError, match="'dirty' holds 'oops'"):
        ask(path, step("mean", "dirty"))


def test_a_write_ahead_database_is_read_afresh_and_gains_no_files(tmp_path):
    script = "PRAGMA journal_mode = wal; CREATE TABLE t (x); INSERT INTO t VALUES (1)"
    path = sqlite_file(tmp_path / "wal.db", script)
    assert rows(path, TOTAL) == [[1]]
    assert list(tmp_path.iterdir()) == [path]
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO t VALUES (2.5)")
        assert rows(path, TOTAL) == [[3.5]]


def test_two_keys_to_one_table_and_a_key_to_its_own(tmp_path):
    path = sqlite_file(tmp_path / "air.db", """
        CREATE TABLE port (code TEXT PRIMARY KEY, city TEXT, hub TEXT REFERENCES port);
        CREATE TABLE flight (origin TEXT REFERENCES PORT, goal TEXT REFERENCES port (CODE));
        INSERT INTO port VALUES ('L', 'Leeds', 'O'), ('O', 'Oslo', NULL);
        INSERT INTO flight VALUES ('L', 'O');
    """)  # fmt: skip
    with pytest.raises(InputError, match="in several ways"):
        ask(path, step("select", "port.city"), table="flight")
    answer = ask(path, step("select", "origin.city", "goal.city"), table="flight")
    assert (
        answer.tables[0].rows
        == as_rows(run_python(answer.python)["result"], False)
        == [["Leeds", "Oslo"]]
    )
    assert rows(path, step("select", "hub.city"), where("code", "=", "L"), table="port") == [
        ["Oslo"]
    ]
    with pytest.raises(InputError, match="no foreign key leads from table 'port' to 'flight'"):
        ask(path, step("select", "flight.goal"), table="port")


@pytest.mark.parametrize("engine", ["sqlite", "duckdb"])
def test_a_database_file_is_never_written_or_held(make_database, engine):
    path = make_database(engine, {"t": ({"x": "INTEGER"}, [(1,)], None)})
    source, before = open_source(path), path.read_bytes()
    with source.connect({}, Task()) as session, pytest.raises(InputError, match=r"read.?only"):
        session.run(f"DELETE FROM {'source.' * (engine == 'duckdb')}t")
    assert rows(path, TOTAL) == [[1]]
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])
    with closing((sqlite3 if engine == "sqlite" else duckdb).connect(path)) as writer:
        writer.execute("INSERT INTO t VALUES (2)")
        writer.commit()
    assert execute(source, label(TOTAL)).tables[0].rows == [[3]]


ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT COUNT(*) FROM n"
SLOW = {
    "sqlite": ENDLESS,
    "duckdb": ENDLESS,
    "postgres": "SELECT pg_sleep(600)",
    "mysql": "SELECT SLEEP(600)",
    "spark": "SELECT SUM(id % 7) FROM range(1000000000000000)",
}


@pytest.mark.parametrize("engine", SLOW)
def test_long_work_reports_progress_and_can_be_cancelled(make_database, engine):
    spec = make_database(engine, {"t": ({"x": "INTEGER"}, [(1,)], None)})
    messages, started = [], threading.Event()

    def cancel_once_started(message, _fraction):
        if started.is_set():
            messages.append(message)
            task.cancel()

    task = Task(cancel_once_started)
    with pytest.raises(Cancelled), open_source(spec).connect({}, task) as session:
        started.set()
        session.run(SLOW[engine])
    assert messages
    assert rows(spec, TOTAL) == [[1]]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("missing.csv", "no such file: missing.csv"),
        ("nowhere", "no such file or connection: nowhere"),
        ("x" * 5000, "no such file"),
        ("", "name a source"),
        (".", "it is a folder"),
        ("file://[/a.csv", "No such file"),
        ("oracle://me:s3cret@localhost/db", "can't open a oracle:// URL"),
        ([1], "not a list"),
    ],
)
def test_what_is_no_source(tmp_path, spec, cause):
    with pytest.raises(InputError, match=cause):
        open_source(spec, project=tmp_path)


def test_heavy_libraries_load_only_when_needed():
    example = Path(__file__).parents[2] / "examples" / "orders.csv"
    script = f"""
import sys
from nl2code_executor import *
heavy = {{"pandas", "scipy", "matplotlib", "numpy", "sqlglot", "pyarrow"}}
assert not (heavy | {{"duckdb"}}) & sys.modules.keys()
steps = (Step("median", ("price",)), Step("group_by", ("date",), ("month",)))
answer = execute(open_source({str(example)!r}), Label("numeric", "", steps))
assert answer.tables[0].total_rows == 12
assert not heavy & sys.modules.keys(), heavy & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", script], check=True)

"""Questions, plots and profiles, beside pandas, seaborn, ydata-profiling and DuckDB."""

import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import nl2code
from nl2code_executor import Label, Step
from tests.server.client import Client

from .data import orders, ten_times
from .timing import NL2CODE, Run, call, heading, in_turns, process, repeated, row

SMALL_ROWS = 300
CAP_BYTES = 2 * 10**9
PEER_SECONDS = 80


@dataclass
class Feature:
    name: str
    request: dict
    """What `ask` is given besides the source."""
    peer: str
    code: str
    """What the peer does with `df`."""
    python: str | None = sys.executable


def label(*steps: Step) -> dict:
    return {"label": Label(str(steps[0].pattern.main_kind), "", steps).to_json()}


def plot(name: str, request: dict, code: str) -> Feature:
    drawn = f"import io, seaborn as sns; {code}.figure.savefig(io.BytesIO())"
    return Feature(name, request, "seaborn", drawn)


def profiling(python: str | None) -> Feature:
    code = "import ydata_profiling as y; y.ProfileReport(df, progress_bar=False).to_html()"
    return Feature("profile", {}, "ydata-profiling", code, python=python)


BY_REGION = Step("group_by", ("region",))
MEDIAN = Feature(
    "median by group",
    label(Step("median", ("price",)), BY_REGION),
    "pandas",
    "df.groupby('region').price.median()",
)
ENGLISH = Feature(
    "the same in English", {"question": "median price by region"}, "pandas", MEDIAN.code
)
QUESTIONS = [
    MEDIAN,
    ENGLISH,
    Feature(
        "mean by month",
        label(Step("mean", ("rating",)), Step("group_by", ("day",), ("month",))),
        "pandas",
        "df.groupby(pd.to_datetime(df.day).dt.to_period('M')).rating.mean()",
    ),
    Feature(
        "correlation",
        label(Step("correlation", ("price", "weight"))),
        "pandas",
        "df.price.corr(df.weight)",
    ),
    Feature(
        "top 5 rows",
        label(Step("select"), Step("order_by", ("price",), ("desc",)), Step("limit", (), (5,))),
        "pandas",
        "df.nlargest(5, 'price')",
    ),
    Feature(
        "trimmed mean",
        label(Step("trimmed_mean", ("price",))),
        "pandas",
        "from scipy import stats; stats.trim_mean(df.price, 0.1)",
    ),
]
PLOTS = [
    plot("histogram", label(Step("histogram", ("price",))), "sns.histplot(df, x='price', bins=60)"),
    plot(
        "box by group",
        label(Step("box", ("price",)), BY_REGION),
        "sns.boxplot(df, x='region', y='price')",
    ),
    plot("density", label(Step("kde", ("price",))), "sns.kdeplot(df, x='price')"),
    plot(
        "scatter",
        label(Step("scatter", ("weight", "price"))),
        "sns.scatterplot(df, x='weight', y='price')",
    ),
]
EVERY_COLUMN = label(Step("select"), Step("limit", (), (1,)))


def script(path: Path, feature: Feature, read: str = "pd.read_csv(path)", **limits) -> Run:
    code = f"import pandas as pd; path = {str(path)!r}; df = {read}; {feature.code}"
    return process(feature.python, "-c", code, seconds=PEER_SECONDS, **limits)


def command(path: Path, request: dict, **limits) -> Run:
    words = ["--label", json.dumps(request["label"])] if "label" in request else request.values()
    return process(NL2CODE, "ask", path, *words, **limits)


def empty_cache() -> None:
    shutil.rmtree(os.environ["NL2CODE_CACHE_DIR"], ignore_errors=True)


def first_command(path: Path, request: dict, **limits) -> Run:
    empty_cache()
    return command(path, request, **limits)


def in_server(server: Client, path: Path, request: dict) -> Run:
    def work():
        assert server.analyse(path, previous=None, **request)["status"] == "answered"

    return call(work)


def in_library(path: Path, request: dict) -> Run:
    def work():
        assert nl2code.ask(path, **request).status == "answered"

    return call(work)


def first_in_server(path: Path, request: dict) -> Run:
    """In a server that has so far only answered about a small file."""
    empty_cache()
    with Client() as server:
        server.initialize()
        in_server(server, orders(path.parent, SMALL_ROWS), request)
        return in_server(server, path, request)


def start_up(path: Path, turns: int) -> None:
    """One question on a file that is new to every side."""
    query = f"SELECT region, median(price) FROM '{path}' GROUP BY 1"
    by_hand = f"import duckdb; duckdb.sql({query!r}).fetchall()"
    ways = {
        "pandas script": lambda: script(path, MEDIAN),
        "DuckDB script, which checks no cell": lambda: process(sys.executable, "-c", by_hand),
        "Command, by label": lambda: first_command(path, MEDIAN.request),
        "Command, in English": lambda: first_command(path, ENGLISH.request),
    }
    if path != orders(path.parent, SMALL_ROWS):
        ways["Server, in English"] = lambda: first_in_server(path, ENGLISH.request)
    runs = in_turns(turns, *ways.values())
    heading(f"First question on {path.name}", "Time")
    for name, run in zip(ways, runs, strict=True):
        row(name, run if run is runs[0] else run.beside(runs[0]))


def compare(path: Path, features: list[Feature], *, is_cached: bool = True) -> None:
    heading(path.name, "Peer", *["First command"] * is_cached, "Command", "Server", "Library")
    peers = {feature.code: feature for feature in features}
    peers = {code: f.python and repeated(script, path, f) for code, f in peers.items()}
    firsts = [[first_command(path, f.request)] if is_cached else [] for f in features]
    # With every column converted, no background work runs beside what is timed.
    in_library(path, EVERY_COLUMN)
    with Client() as server:
        server.initialize()
        in_server(server, path, EVERY_COLUMN)
        for feature, runs in zip(features, firsts, strict=True):
            # The first use of a feature pays for its imports.
            small_file, request = orders(path.parent, SMALL_ROWS), feature.request
            in_server(server, small_file, request)
            in_library(small_file, request)
            runs.append(repeated(command, path, request))
            runs.append(repeated(in_server, server, path, request))
            runs.append(repeated(in_library, path, request))
            peer = peers[feature.code]
            named = f"{feature.peer}: {peer}" if peer else ""
            row(feature.name, named, *(run.beside(peer) for run in runs))


def small(arguments) -> None:
    path = orders(arguments.data, SMALL_ROWS)
    start_up(path, turns=5)
    compare(path, [*QUESTIONS, *PLOTS, profiling(arguments.ydata)], is_cached=False)


def questions(arguments) -> None:
    path = orders(arguments.data, arguments.rows)
    start_up(path, turns=3)
    compare(path, QUESTIONS)


def plots(arguments) -> None:
    compare(orders(arguments.data, arguments.rows), PLOTS)


def profile(arguments) -> None:
    compare(orders(arguments.data, arguments.rows), [profiling(arguments.ydata)])


def formats(arguments) -> None:
    import pandas as pd

    def to_sqlite(frame, path):
        with closing(sqlite3.connect(path)) as connection:
            frame.to_sql("orders", connection, index=False, if_exists="replace")

    select = "pd.read_sql('SELECT * FROM orders', __import__('sqlite3').connect(path))"
    # By suffix: the share of the large file's rows, then how pandas writes and reads it.
    kinds = {
        "parquet": (1 / 10, lambda f, p: f.to_parquet(p), "pd.read_parquet(path)"),
        "jsonl": (
            1 / 50,
            lambda f, p: f.to_json(p, orient="records", lines=True),
            "pd.read_json(path, lines=True)",
        ),
        "sqlite": (1 / 50, to_sqlite, select),
        "xlsx": (1 / 1000, lambda f, p: f.to_excel(p, index=False), "pd.read_excel(path)"),
    }
    heading(MEDIAN.name, "Peer", "First command")
    for suffix, (share, write, read) in kinds.items():
        source = orders(arguments.data, round(arguments.rows * share))
        if not (path := source.with_suffix(f".{suffix}")).exists():
            write(pd.read_csv(source), path)
        peer = script(path, MEDIAN, read)
        row(path.name, f"pandas: {peer}", first_command(path, MEDIAN.request).beside(peer))


def huge(arguments) -> None:
    path = ten_times(orders(arguments.data, arguments.rows))
    requests = {
        "mean by group, first": label(Step("mean", ("price",)), BY_REGION),
        "histogram, later": PLOTS[0].request,
        "exact median by group, later": MEDIAN.request,
    }
    try:
        empty_cache()
        heading(f"{path.name} under 2 GB", "Time", "Peak memory")
        for name, request in requests.items():
            run = command(path, request, cap_bytes=CAP_BYTES)
            row(name, run, f"{run.peak_bytes / 1e9:.2f} GB")
        row("the median in pandas", script(path, MEDIAN, cap_bytes=CAP_BYTES), "")
    finally:
        path.unlink()
        empty_cache()

"""The language server, through a real process."""

import statistics
import tempfile
import time
from pathlib import Path

import duckdb

from tests.server.client import Client, ServerError
from tests.server.load import soak

from .data import orders
from .timing import call, heading, median, row

SCRIPT = "towns = ['Ely', 'Bristol', 'Bath']\n# sort towns by length\n"
FUNCTION = "def step_{0}(rows):\n    total = sum(rows) + {0}\n    return total\n\n"


def report(what, value, unit, target=""):
    row(what, f"{value:.0f} {unit}", target)


def ms_since(start):
    return 1000 * (time.perf_counter() - start)


def launch(env, repeats):
    initialize, first, idle = [], [], []
    for _ in range(repeats):
        start = time.perf_counter()
        with Client(env) as server:
            server.initialize()
            initialize.append(ms_since(start))
            assert server.completions(server.open("file:///a.py", SCRIPT))
            first.append(ms_since(start))
            idle.append(server.resident_mb)
    report("Launch to the reply to initialize", statistics.median(initialize), "ms", "< 700")
    report("Launch to the first completion", statistics.median(first), "ms", "< 1500")
    report("Memory at rest", statistics.median(idle), "MB", "< 350")


def keystrokes(server, text, keep_going):
    """The time of each edit and completion at the end of the text."""
    place = server.open("file:///a.py", text)
    top = {"line": 0, "character": 0}
    times = []
    while keep_going(len(times)):
        start = time.perf_counter()
        server.change("file:///a.py", "_", {"start": top, "end": top})
        assert server.completions(place)
        times.append(ms_since(start))
    return times


def completions(server):
    short, long = (
        statistics.median(keystrokes(server, f"x = 1\n{above}{SCRIPT}", lambda done: done < 30))
        for above in ("", "".join(map(FUNCTION.format, range(5000))))
    )
    report("A completion", short, "ms")
    report("What a 20,000-line buffer adds to it", long - short, "ms", "< 20")


def other_features(server, table):
    def edited(text):
        """A buffer that no earlier request has seen."""
        return server.open("file:///b.py", f"x = {time.time_ns()}\n{text}")

    frame = f"import pandas as pd\ndf = pd.read_csv({str(table)!r})\n# median price by region\n"
    heading_cell = server.open(table.as_uri(), table.read_text().replace("price", "pr‸ice"), "csv")
    features = {
        "An inline completion": lambda: server.inline_completions(edited(SCRIPT)),
        "The code actions on a comment": lambda: server.actions(edited(SCRIPT.rstrip())),
        "A completion on a DataFrame's real columns": lambda: server.completions(edited(frame)),
        "Hovering on a column": lambda: server.request("textDocument/hover", heading_cell),
        "Listing the tables": lambda: server.command("nl2code.listTables", {"source": str(table)}),
    }
    for name, request in features.items():
        assert request(), name
        row(name, median([call(request) for _ in range(9)]), "")


def large_analysis(server, folder, rows):
    file = folder / "large.csv"
    columns = "range % 7 AS shop, hash(range) % 10000 / 100 AS price, hash(-range) % 50 AS units"
    duckdb.sql(f"SELECT {columns} FROM range({rows})").write_csv(str(file))

    id_ = server.start_analysis(file)
    time.sleep(0.5)
    start = time.perf_counter()
    server.notify("$/cancelRequest", {"id": id_})
    try:
        server.finish(id_)
    except ServerError:
        report(f"Cancelling a profile of {rows:,} rows", ms_since(start), "ms")

    start, id_ = time.perf_counter(), server.start_analysis(file)
    times = keystrokes(
        server, f"x = 1\n{SCRIPT}", lambda _: all(m.get("id") != id_ for m in list(server.inbox))
    )
    server.finish(id_)
    report(f"A profile of {rows:,} rows, while typing", ms_since(start), "ms")
    report("A completion meanwhile, median", statistics.median(times), "ms")
    report("The slowest of them", max(times), "ms")
    server.inbox.clear()


def endurance(env, folder, requests):
    with Client(env) as server:
        server.initialize()
        soak(server, folder, 500)
        before, start = server.resident_mb, time.perf_counter()
        soak(server, folder, requests, seed=1)
        report(f"{requests:,} mixed requests, each answered once", ms_since(start) / 1000, "s")
        report("Memory before them", before, "MB")
        report("Memory after them", server.resident_mb, "MB")


def server(arguments):
    heading("The server", "Measured", "Target")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        env = {"NL2CODE_CACHE_DIR": str(folder / "cache")}
        launch(env, repeats=5)
        with Client(env) as client:
            client.initialize()
            completions(client)
            other_features(client, orders(folder, 300))
            large_analysis(client, folder, arguments.rows)
        endurance(env, folder, arguments.requests)

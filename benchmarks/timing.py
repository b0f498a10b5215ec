"""Timing calls and processes, and printing the times."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

NL2CODE = Path(sys.executable).with_name("nl2code")
STOPPED, FAILED = "stopped after", "failed after"


@dataclass
class Run:
    seconds: float
    peak_bytes: int = 0
    outcome: str = ""
    """Empty if it finished."""

    def __str__(self) -> str:
        ms = 1000 * self.seconds
        taken = f"{ms:.3g} ms" if ms < 999.5 else f"{self.seconds:.3g} s"
        return f"{self.outcome} {taken}".lstrip()

    def beside(self, peer: "Run | None") -> str:
        """The time, and how many times faster than the peer that is."""
        if self.outcome or peer is None or peer.outcome == FAILED:
            return str(self)
        over = "over " * (peer.outcome == STOPPED)
        return f"{self} ({over}{peer.seconds / self.seconds:,.1f}x)"


def call(function, *arguments, **options) -> Run:
    start = time.perf_counter()
    function(*arguments, **options)
    return Run(time.perf_counter() - start)


def process(*command: object, cap_bytes: int | None = None, seconds: float = 600) -> Run:
    """Time a new process from start to exit."""
    capped = ["prlimit", f"--data={cap_bytes}"] if cap_bytes else []
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            [*capped, *map(str, command)], stdout=subprocess.DEVNULL, stderr=errors
        )
        timer = threading.Timer(seconds, child.kill)
        timer.start()
        _, status, usage = os.wait4(child.pid, 0)
        taken = time.perf_counter() - start
        timer.cancel()
        outcome = "" if status == 0 else STOPPED if taken > seconds else FAILED
        if outcome == FAILED:
            errors.seek(0)
            print(errors.read().decode()[-300:], file=sys.stderr)
    return Run(taken, usage.ru_maxrss * 1024, outcome)


def median(runs: list[Run]) -> Run:
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def repeated(measure: Callable[..., Run], *arguments) -> Run:
    """The median of three runs, or one run where that takes over half a second."""
    first = measure(*arguments)
    if first.seconds > 0.5:
        return first
    return median([first, measure(*arguments), measure(*arguments)])


def in_turns(turns: int, *measures: Callable[[], Run]) -> list[Run]:
    """Each one's median. They take turns, so that a slow spell falls on all of them."""
    rounds = [[measure() for measure in measures] for _ in range(turns)]
    return [median(list(runs)) for runs in zip(*rounds, strict=True)]


def heading(*columns: str) -> None:
    print()
    row(*columns)
    print("|---" * len(columns) + "|")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)

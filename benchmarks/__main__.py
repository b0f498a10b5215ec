"""Time every feature beside its peers, and print the results as Markdown.

Needs Linux, the `train` extra, and 9 GB of disk. A peer that isn't given is left out.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

# Each is a function of the same name, in this module.
PARTS = {
    "completions": "completions",
    "server": "server",
    **dict.fromkeys(("small", "questions", "plots", "profile", "formats", "huge"), "tables"),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=PARTS, default=list(PARTS), help="the parts to run")
    add("--rows", type=int, default=10_000_000, help="of the large file; the huge one has 10 times")
    add("--requests", type=int, default=10_000, help="in the server's long run")
    add("--device", choices=("auto", "cpu", "cuda"), default="auto", help="for completions")
    add("--data", type=Path, default=Path(tempfile.gettempdir(), "nl2code-benchmark"))
    add("--run", type=Path, help="the code model's training run, to time torch")
    add("--smollm", metavar="PYTHON", help="an interpreter that has transformers and torch")
    add("--ydata", metavar="PYTHON", help="an interpreter that has ydata-profiling")
    arguments = parser.parse_args()

    if len(arguments.only) > 1:
        # A process for each, so that one part's memory and threads don't weigh on the next.
        command = [sys.executable, "-m", "benchmarks", *sys.argv[1:], "--only"]
        return max(abs(subprocess.call([*command, part])) for part in arguments.only)

    arguments.data = arguments.data.absolute()
    arguments.data.mkdir(parents=True, exist_ok=True)
    # Otherwise whichever side had no bytecode would be compiled at every start.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ |= {"NL2CODE_CACHE_DIR": str(arguments.data / "cache"), "MPLBACKEND": "agg"}
    # ydata-profiling reports its use over the network unless told not to.
    os.environ["YDATA_PROFILING_NO_ANALYTICS"] = "True"
    [part] = arguments.only
    getattr(import_module(f"benchmarks.{PARTS[part]}"), part)(arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())

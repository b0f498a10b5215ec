"""Run untrusted snippets with no network and a read-only disk."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from typing import Any

from nl2code_executor import InputError

_WORKER = "nl2code_training.code.sandbox_worker"
_TRIALS_WORTH_A_WORKER = 500
_SCRATCH = "/dev/shm"
_BWRAP = (
    f"bwrap --ro-bind / / --dev /dev --proc /proc --tmpfs {_SCRATCH} --chdir {_SCRATCH}"
    " --unshare-all --die-with-parent --new-session --clearenv"
    f" --setenv HOME {_SCRATCH} --setenv TMPDIR {_SCRATCH} --setenv PATH /usr/bin:/bin"
    " --setenv MPLBACKEND agg --setenv OPENBLAS_NUM_THREADS 1 --setenv LANG C.UTF-8"
).split()


@dataclass(frozen=True)
class Trial:
    context: str
    code: str
    check: str = ""
    """Assertions on `result` and `stdout`."""
    target: str | None = None
    """The variable that stands for `result` when the code has no value."""
    with_samples: bool = False
    """Start in a folder of sample files, with a canned web server."""

    @classmethod
    def of(cls, request: dict[str, Any], code: str) -> "Trial":
        return cls(request["context"], code, request["check"], request["target"])


@dataclass(frozen=True)
class Outcome:
    error: str | None
    shape: str = ""
    """The result's type, with its keys or columns."""


def run_trials(trials: Sequence[Trial]) -> list[Outcome]:
    if not trials:
        return []
    if not shutil.which("bwrap"):
        raise InputError("running generated code needs bubblewrap (the bwrap command)")
    workers = min(os.cpu_count() or 1, 1 + len(trials) // _TRIALS_WORTH_A_WORKER)
    with ThreadPoolExecutor(workers) as pool:
        shares = list(pool.map(_run_in_sandbox, (trials[i::workers] for i in range(workers))))
    return [shares[place % workers][place // workers] for place in range(len(trials))]


def _run_in_sandbox(trials: Sequence[Trial]) -> list[Outcome]:
    done = subprocess.run(
        [*_BWRAP, sys.executable, "-m", _WORKER],
        input=json.dumps([asdict(trial) for trial in trials]),
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return [Outcome(**outcome) for outcome in json.loads(done.stdout)]

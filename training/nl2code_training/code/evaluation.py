"""Score suggestions by running them."""

import json
import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nl2code.completion.candidates import Candidate
from nl2code.completion.ranking import Suggestion
from nl2code.completion.suggest import complete
from nl2code_training.code.recipes import HERE
from nl2code_training.code.sandbox import Trial, run_trials

VALIDATION = [HERE / "validation" / f"{name}.jsonl" for name in ("everyday", "how_to", "lifelike")]
VALIDATION_REMARKS = HERE / "validation" / "remarks.jsonl"


@dataclass(frozen=True)
class Result:
    request: dict[str, Any]
    suggestions: list[Suggestion]
    passes: list[bool]
    seconds: float

    @property
    def first_passes(self) -> bool:
        return any(self.passes[:1])

    @property
    def shown(self) -> bool:
        return any(suggestion.sure for suggestion in self.suggestions)


def read_lines(*files: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for file in files for line in file.read_bytes().splitlines()]


def as_trial(request: dict[str, Any], suggestion: Suggestion | Candidate) -> Trial:
    return Trial.of(request, "\n".join([*suggestion.imports, suggestion.code]))


def judge(requests: Sequence[dict[str, Any]]) -> list[Result]:
    answers = []
    for request in requests:
        started = time.perf_counter()
        suggestions = complete(request["intent"], request["context"])
        answers.append((request, suggestions, time.perf_counter() - started))
    outcomes = iter(
        run_trials([as_trial(request, s) for request, found, _ in answers for s in found])
    )
    return [
        Result(request, found, [not next(outcomes).error for _ in found], seconds)
        for request, found, seconds in answers
    ]


def summarise(results: Sequence[Result]) -> dict[str, str]:
    shown = [result for result in results if result.shown]
    right = sum(result.first_passes for result in shown)
    return {
        "requests": str(len(results)),
        "first suggestion passes, silence a miss": f"{right / len(results):.1%}",
        "of those shown, passing": f"{right / max(len(shown), 1):.1%}",
        "best guess passes": f"{statistics.mean(r.first_passes for r in results):.1%}",
        "one of three passes": f"{statistics.mean(any(r.passes) for r in results):.1%}",
        "median time": f"{statistics.median(r.seconds for r in results) * 1000:.0f} ms",
    }


def silent_share(comments: Sequence[str], contexts: Sequence[str]) -> float:
    """Each ordinary comment is put below one of the buffers, as it would be in a real file."""
    found = (complete(comment, contexts[i % len(contexts)]) for i, comment in enumerate(comments))
    return statistics.mean(not any(s.sure for s in suggestions) for suggestions in found)

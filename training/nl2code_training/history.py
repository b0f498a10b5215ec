"""A run's figures over time: `log.jsonl`, and its curves in `curves.png`."""

import json
from pathlib import Path

from matplotlib.figure import Figure

from nl2code_training.checkpoint import Checkpoint

_LOG, _CURVES = "log.jsonl", "curves.png"


def read_history(run: Path) -> list[dict[str, float]]:
    log = run / _LOG
    return list(map(json.loads, log.read_bytes().splitlines())) if log.exists() else []


def record(run: Path, state: Checkpoint, figures: dict[str, float]) -> dict[str, float]:
    entry: dict[str, float] = {"step": state.step, "seconds": round(state.seconds)}
    entry |= {name: round(figure, 4) for name, figure in figures.items()}
    with (run / _LOG).open("a", encoding="utf-8") as log:
        print(json.dumps(entry), file=log)
    _draw(read_history(run)).savefig(run / _CURVES)
    return entry


def _draw(history: list[dict[str, float]]) -> Figure:
    names = dict.fromkeys(name for entry in history for name in list(entry)[2:])
    losses = [name for name in names if name.endswith("loss")]
    scores = [name for name in names if name not in losses]
    panels = {"loss per output": losses} | ({"%": scores} if scores else {})
    figure = Figure(figsize=(6 * len(panels), 4), layout="constrained")
    for place, (unit, shown) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(1, len(panels), place, xlabel="step", ylabel=unit)
        for name in shown:
            points = [(entry["step"], entry[name]) for entry in history if name in entry]
            axes.plot(*zip(*points, strict=True), marker=".", label=name)
        axes.set_ylim(bottom=0)
        axes.legend()
    return figure

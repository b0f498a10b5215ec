"""The training loop of every model. Run it again on the same folder to resume."""

import random
import statistics
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import torch
from tqdm import tqdm

from nl2code_training.checkpoint import Checkpoint
from nl2code_training.history import record

_SECONDS_BETWEEN_SAVES = 60
_REVIEWS = 10
_BAR = "{l_bar}{bar}| {remaining} left{postfix}"


@dataclass(frozen=True)
class Budget:
    minutes: float = 60
    """Training time over all resumptions."""
    steps: int = 0
    """If set, the budget instead of `minutes`, so that a run doesn't depend on the machine."""
    threads: int = 1
    seed: int = 0

    def spent(self, state: Checkpoint) -> float:
        return min(state.step / self.steps if self.steps else state.seconds / 60 / self.minutes, 1)

    def rng(self, state: Checkpoint) -> random.Random:
        """A resumed run goes on to new examples, instead of repeating its first ones."""
        return random.Random(f"{self.seed}:{state.step}")


class Loss(NamedTuple):
    name: str
    value: torch.Tensor
    weight: float = 1


class Regime(Protocol):
    """What a run learns from, and how fast. `progress` goes from 0 to 1."""

    state: Checkpoint

    def optimizers(self) -> list[torch.optim.Optimizer]: ...

    def rate(self, progress: float) -> float:
        """The share of each optimizer's peak learning rate."""

    def losses(self, progress: float) -> Iterator[list[Loss]]:
        """One step's losses. Each list takes one backward pass."""

    def review(self) -> dict[str, float]:
        """Validation figures, for each tenth of the run."""


def optimise(regime: Regime, budget: Budget, run: Path) -> None:
    torch.set_num_threads(budget.threads)
    torch.set_flush_denormal(True)
    state = regime.state
    networks = torch.nn.ModuleList(state.networks)
    networks.to("cuda" if torch.cuda.is_available() else "cpu")
    optimizers = regime.optimizers()
    peaks = [group["lr"] for each in optimizers for group in each.param_groups]
    for optimizer, saved in zip(optimizers, state.optimizers, strict=False):
        optimizer.load_state_dict(saved)
    groups = [group for each in optimizers for group in each.param_groups]

    started, saved_at = time.monotonic() - state.seconds, state.seconds
    recent: dict[str, list[float]] = defaultdict(list)
    with tqdm(total=1, initial=budget.spent(state), bar_format=_BAR, disable=None) as bar:
        while (progress := budget.spent(state)) < 1:
            for group, peak in zip(groups, peaks, strict=True):
                group["lr"] = peak * regime.rate(progress)
            for losses in regime.losses(progress):
                torch.stack([loss.value * loss.weight for loss in losses]).sum().backward()
                for loss in losses:
                    recent[loss.name].append(loss.value.item())
            for network in networks:
                torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()

            state.step, state.seconds = state.step + 1, time.monotonic() - started
            bar.update(budget.spent(state) - bar.n)
            is_due = int(budget.spent(state) * _REVIEWS) > int(progress * _REVIEWS)
            if is_due or state.seconds >= saved_at + _SECONDS_BETWEEN_SAVES:
                figures = {name: statistics.fmean(values) for name, values in recent.items()}
                if is_due:
                    networks.eval()
                    figures |= regime.review()
                    networks.train()
                state.optimizers = [optimizer.state_dict() for optimizer in optimizers]
                state.save(run)
                bar.set_postfix(record(run, state, figures))
                saved_at, recent = state.seconds, defaultdict(list)

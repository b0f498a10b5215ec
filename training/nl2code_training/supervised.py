"""How the shipped models learn: from a pretrained encoder, on a task's endless examples."""

import random
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import torch

from nl2code.neural.manifest import TOKENIZER
from nl2code.neural.prompt import Example, Vocabulary
from nl2code_executor import InputError
from nl2code_training.batches import endless_batches
from nl2code_training.checkpoint import CHECKPOINT, Checkpoint
from nl2code_training.inheritance import inherit
from nl2code_training.loop import Budget, Loss, optimise
from nl2code_training.losses import pair_loss
from nl2code_training.muon import Muon
from nl2code_training.network import PointerNetwork, Shape
from nl2code_training.pretrained import load_pretrained_encoder, tokenizer_file

_WARMUP_STEPS = 60
_DECAYING_SHARE = 0.6


class Task(Protocol):
    @property
    def tags(self) -> Sequence[str]: ...

    @property
    def symbols(self) -> Sequence[str]: ...

    def sample(self, rng: random.Random) -> Example: ...


@dataclass(frozen=True)
class Settings(Budget):
    encoder_layers: int = 6
    decoder_layers: int = 2
    batch_size: int = 32
    batches_per_step: int = 4
    """Each batch holds one length, so a step mixes several."""
    learning_rate: float = 1.5e-3
    encoder_learning_rate: float = 2e-4
    dropout: float = 0
    start_from: Path | None = None
    """A run or a model folder, whose weights and layers a new run begins with."""


def train(task: Task, settings: Settings, run: Path) -> None:
    optimise(Supervised(task, settings, run), settings, run)


class Supervised:
    def __init__(self, task: Task, settings: Settings, run: Path) -> None:
        torch.manual_seed(settings.seed)
        self.settings = settings
        self.state = _start_or_resume(task, settings, run)
        self.rng = settings.rng(self.state)
        self.vocabulary = Vocabulary(run / TOKENIZER, task.tags, task.symbols)
        self._batches = endless_batches(task.sample, self.vocabulary, settings.batch_size, self.rng)

    def optimizers(self) -> list[torch.optim.Optimizer]:
        """Muon for the new matrices, AdamW for the rest, and small steps for what is pretrained."""
        pretrained, matrices, others = [], [], []
        for network in self.state.networks:
            network.pieces.requires_grad_(False)
            for name, weights in network.named_parameters():
                if name.startswith(("pieces", "positions", "input_norm", "encoder")):
                    pretrained.append(weights)
                elif name.startswith(("decoder", "memory", "units")) and weights.ndim == 2:
                    matrices.append(weights)
                else:
                    others.append(weights)
        groups: list[dict[str, Any]] = [
            {"params": pretrained, "lr": self.settings.encoder_learning_rate},
            {"params": others},
        ]
        rate = self.settings.learning_rate
        return [
            torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), weight_decay=0.01, fused=True),
            Muon(matrices, rate, weight_decay=0.1),
        ]

    def rate(self, progress: float) -> float:
        return min((self.state.step + 1) / _WARMUP_STEPS, (1 - progress) / _DECAYING_SHARE, 1)

    def losses(self, progress: float) -> Iterator[list[Loss]]:
        count = self.settings.batches_per_step
        for _ in range(count):
            yield [Loss("loss", pair_loss(self.state.network, next(self._batches)), 1 / count)]

    def review(self) -> dict[str, float]:
        return {}  # These models are judged by running their output, once exported.


def _start_or_resume(task: Task, settings: Settings, run: Path) -> Checkpoint:
    tags, symbols = list(task.tags), list(task.symbols)
    if (run / CHECKPOINT).exists():
        state = Checkpoint.load(run)
        if (state.tags, state.symbols) != (tags, symbols):
            raise InputError(
                f"{run} was started with another vocabulary: use a new folder, with --start-from"
            )
        return state
    run.mkdir(parents=True, exist_ok=True)
    if source := settings.start_from:
        network = inherit(source, tags, symbols, settings.dropout)
        shutil.copyfile(source / TOKENIZER, run / TOKENIZER)
    else:
        layers = settings.encoder_layers, settings.decoder_layers
        shape = Shape(len(tags), 1 + len(symbols), *layers, dropout=settings.dropout)
        network = PointerNetwork(shape)
        load_pretrained_encoder(network)
        shutil.copyfile(tokenizer_file(), run / TOKENIZER)
    return Checkpoint(network, tags, symbols)

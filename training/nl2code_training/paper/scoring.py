"""BLEU, token accuracy and the pass rate of a CoNaLa model."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol

import torch

from nl2code.completion.names import with_imports
from nl2code.neural.search import beam_search
from nl2code_training.batches import Encoded, collate
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.code.sandbox import Trial, run_trials
from nl2code_training.conala import Pair
from nl2code_training.decoding import eager_step, greedy
from nl2code_training.history import read_history
from nl2code_training.losses import mixed_precision, pair_loss
from nl2code_training.network import PointerNetwork
from nl2code_training.paper.bleu import bleu
from nl2code_training.paper.choosing import Choice

BEST = "best"
"""The folder, within a run, of the checkpoint with the highest validation BLEU."""

_LONGEST_OUTPUT = 64
_BATCH = 64
_BLEU = "validation BLEU"


class Codec(Protocol):
    def encode(self, pair: Pair) -> Encoded: ...

    def decode(self, pair: Pair, ids: Sequence[int]) -> str:
        """The code that `ids` spell, for the pair's text."""


class Validation:
    def __init__(self, codec: Codec, pairs: Sequence[Pair], run: Path) -> None:
        self._codec, self._run = codec, run
        self._pairs = sorted(pairs, key=lambda pair: len(pair.code))

    @torch.no_grad()
    def review(self, state: Checkpoint) -> dict[str, float]:
        """Decoding is greedy here, for speed. The best network so far is kept."""
        network, pairs = state.network, self._pairs
        examples = list(map(self._codec.encode, pairs))
        batches = [collate(examples[i : i + _BATCH]) for i in range(0, len(examples), _BATCH)]
        outputs = [ids for batch in batches for ids in greedy(network, batch, _LONGEST_OUTPUT)]
        score = bleu(map(self._codec.decode, pairs, outputs), (pair.code for pair in pairs))
        if all(score >= entry.get(_BLEU, 0) for entry in read_history(self._run)):
            replace(state, optimizers=[], reverse=None).save(self._run / BEST)
        total = sum(pair_loss(network, batch).item() * len(batch.pieces) for batch in batches)
        return {"validation loss": total / len(pairs), _BLEU: score}


def translate(network: PointerNetwork, codec: Codec, pair: Pair, width: int, choose: Choice) -> str:
    beams = beam_search(eager_step(network, codec.encode(pair).features), width, _LONGEST_OUTPUT)
    return choose({beam: codec.decode(pair, beam.ids) for beam in beams}) if beams else ""


@torch.no_grad()
def token_accuracy(network: PointerNetwork, codec: Codec, pairs: Sequence[Pair]) -> float:
    """The percentage of the references' pieces that are predicted, given those before them."""
    right = total = 0
    for start in range(0, len(pairs), _BATCH):
        batch = collate(list(map(codec.encode, pairs[start : start + _BATCH]))).to(network.device)
        with mixed_precision(network.device):
            right += int((network(*batch).argmax(-1) == batch.targets).sum())
        total += int((batch.targets >= 0).sum())
    return 100 * right / total


def pass_rate(requests: Sequence[dict[str, Any]], codes: Sequence[str]) -> float:
    """The percentage that pass their request's check, once given the imports that they need."""
    trials = []
    for request, code in zip(requests, codes, strict=True):
        with suppress(SyntaxError, ValueError):
            trials.append(Trial.of(request, with_imports(code)))
    return 100 * sum(not outcome.error for outcome in run_trials(trials)) / len(requests)

"""The two losses: on a pair, and on the round trip of back-translation."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from nl2code_training.batches import Batch
from nl2code_training.network import PointerNetwork


class RoundTrip(NamedTuple):
    """A source, an intermediate text that a writer is fed, and the way back for a reader."""

    there: Batch
    """The source, with the intermediate as its target."""
    back: Batch
    """The intermediate, with the source as its target."""
    steps: Tensor
    """[B, S]: the writer's step behind each of the reader's pieces, or -1 to keep the piece."""
    pieces: Tensor
    """[V]: the reader's piece for each of the writer's symbols."""


def pair_loss(network: PointerNetwork, batch: Batch, smoothing: float = 0) -> Tensor:
    batch = batch.to(network.device)
    with mixed_precision(network.device):
        return _cross_entropy(network(*batch), batch.targets, smoothing)


def round_trip_losses(
    writer: PointerNetwork,
    reader: PointerNetwork,
    trip: RoundTrip,
    smoothing: float = 0,
    noise: float = 0,
) -> tuple[Tensor, Tensor]:
    """The loss of rebuilding the source, and the writer's own on the intermediate.

    The reader gets each word as the mean of all embeddings, weighted by the writer's
    probabilities. So the first loss reaches both networks. `noise` is added to the log-odds.
    """
    device = reader.device
    there, back, steps = trip.there.to(device), trip.back.to(device), trip.steps.to(device)
    with mixed_precision(reader.device):
        scores = writer(*there)
        odds = scores[..., : len(trip.pieces)]
        odds = odds + noise * torch.randn_like(odds) if noise else odds
        soft = odds.softmax(-1) @ reader.pieces(trip.pieces.to(device))  # [B, T, D]
        aligned = soft.take_along_dim(steps.clamp(min=0)[..., None], dim=1)  # [B, S, D]
        embedded = torch.where(steps[..., None] < 0, reader.pieces(back.pieces), aligned)
        rebuilt = reader(*back, embedded)
    return (
        _cross_entropy(rebuilt, back.targets, smoothing),
        _cross_entropy(scores, there.targets, smoothing),
    )


def mixed_precision(device: torch.device) -> torch.autocast:
    """bfloat16, where the hardware has it: emulating it is far slower than float32."""
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_fast = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=is_fast)


def _cross_entropy(scores: Tensor, targets: Tensor, smoothing: float) -> Tensor:
    """The mean negative log-probability of a whole output."""
    total = functional.cross_entropy(
        scores.flatten(0, 1).float(),
        targets.flatten(),
        ignore_index=-1,
        reduction="sum",
        label_smoothing=smoothing,
    )
    return total / len(scores)

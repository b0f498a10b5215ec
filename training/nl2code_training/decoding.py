"""Decoding in torch, for networks that haven't been exported."""

import numpy as np
import torch
from numpy.typing import NDArray

from nl2code.neural.prompt import Features
from nl2code.neural.search import Step
from nl2code_training.batches import Batch
from nl2code_training.losses import mixed_precision
from nl2code_training.network import PointerNetwork, padding_of


def eager_step(network: PointerNetwork, features: Features) -> Step:
    """What `Model.start` gives, computed by torch."""
    device, cache = network.device, network.empty_cache()
    pieces, tags, pooling = (torch.from_numpy(array)[None].to(device) for array in features)
    with torch.inference_mode():
        encoding = network.encode(network.pieces(pieces), tags, pooling)

    @torch.inference_mode()
    def step(parents: NDArray[np.int64], last_ids: NDArray[np.int64]) -> NDArray[np.float32]:
        nonlocal cache
        rows, ids = (torch.from_numpy(array).to(device) for array in (parents, last_ids))
        log_probs, cache = network.step(rows, ids, cache, encoding)
        return np.asarray(log_probs.cpu())

    return step


@torch.no_grad()
def greedy(network: PointerNetwork, batch: Batch, max_length: int) -> list[list[int]]:
    """The likeliest id at each step, for a whole batch at once. Its targets are ignored."""
    pieces, tags, pooling, _ = batch.to(network.device)
    padding, cache = padding_of(pieces), network.empty_cache(len(pieces))
    ids = pieces.new_zeros(len(pieces), 1)
    with mixed_precision(network.device):
        encoding = network.encode(network.pieces(pieces), tags, pooling, padding)
        while ids.shape[1] <= max_length and not (ids[:, 1:] == 0).any(1).all():
            scores, caches = network.decode(ids[:, -1:], encoding, padding, cache)
            best = network.without_absent_units(scores, pooling).argmax(-1)
            ids, cache = torch.cat([ids, best], dim=1), torch.cat(caches)
    return [row[: [*row, 0].index(0)] for row in ids[:, 1:].tolist()]

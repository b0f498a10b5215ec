"""Examples as padded tensors, in batches of similar length."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice
from typing import Any, NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from nl2code.neural.prompt import MAX_ACTIONS, Example, Features, Vocabulary

T = TypeVar("T")
_POOLED_BATCHES = 192


class Encoded(NamedTuple):
    features: Features
    targets: NDArray[np.int64]

    def length(self) -> tuple[int, int]:
        return len(self.features.pieces) // 3, len(self.targets)


class Batch(NamedTuple):
    pieces: Tensor
    tags: Tensor
    pooling: Tensor
    targets: Tensor

    def to(self, device: torch.device) -> "Batch":
        return Batch(*(tensor.to(device) for tensor in self))


def encode(example: Example, vocabulary: Vocabulary) -> Encoded:
    ids = [*map(vocabulary.action_id, example.actions), 0]
    return Encoded(vocabulary.features(example.prompt), np.array(ids[:MAX_ACTIONS]))


def collate(examples: Sequence[Encoded]) -> Batch:
    pieces, tags, pooling = zip(*(example.features for example in examples), strict=True)
    targets = [example.targets for example in examples]
    return Batch(pad(pieces, 0), pad(tags, 0), pad(pooling, 0), pad(targets, -1))


def pad(arrays: Sequence[NDArray[Any]], filler: int) -> Tensor:
    shape = np.max([array.shape for array in arrays], axis=0)
    padded = np.full((len(arrays), *shape), filler, arrays[0].dtype)
    for row, array in zip(padded, arrays, strict=True):
        row[tuple(map(slice, array.shape))] = array
    return torch.from_numpy(padded)


def grouped_by_length(
    items: Iterator[T], length: Callable[[T], Any], size: int, rng: random.Random, pooled: int
) -> Iterator[list[T]]:
    """Groups of `size` that need little padding. `pooled` groups are sorted together."""
    while pool := sorted(islice(items, size * pooled), key=length):
        starts = list(range(0, len(pool), size))
        rng.shuffle(starts)
        yield from (pool[start : start + size] for start in starts)


def endless_batches(
    sample: Callable[[random.Random], Example],
    vocabulary: Vocabulary,
    size: int,
    rng: random.Random,
) -> Iterator[Batch]:
    examples = (encode(sample(rng), vocabulary) for _ in count())
    return map(collate, grouped_by_length(examples, Encoded.length, size, rng, _POOLED_BATCHES))

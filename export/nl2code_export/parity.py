"""Check that an exported model decodes as its torch network does."""

from collections.abc import Iterator

import numpy as np

from nl2code.neural.model import Model
from nl2code.neural.prompt import Segment
from nl2code_training.checkpoint import Checkpoint
from nl2code_training.decoding import eager_step

_SENTENCES = (
    "sum",
    "sort the towns by length , longest first",
    "what is the median fare of each class , among the women who were over 30 and paid in cash",
)
_BEAMS, _STEPS = 3, 6


def mean_difference(checkpoint: Checkpoint, model: Model) -> float:
    """The mean share of probability that the two put in different places, over decoding steps."""
    return float(np.mean(list(_differences(checkpoint, model))))


def _differences(checkpoint: Checkpoint, model: Model) -> Iterator[float]:
    rng = np.random.default_rng(0)
    for sentence in _SENTENCES:
        words = enumerate(sentence.split())
        prompt = [Segment(word, (checkpoint.tags[0],), (unit,)) for unit, word in words]
        features = model.vocabulary.features(prompt)
        expected_step, actual_step = eager_step(checkpoint.network, features), model.start(features)
        parents = last_ids = np.zeros(1, np.int64)
        for _ in range(_STEPS):
            expected = expected_step(parents, last_ids)
            yield from np.abs(np.exp(expected) - np.exp(actual_step(parents, last_ids))).sum(-1) / 2
            # Shuffled beams, one of them pointing, exercise the cache and both kinds of input.
            parents = rng.integers(len(expected), size=_BEAMS)
            last_ids = expected[parents].argmax(-1)
            last_ids[0] = expected.shape[1] - 1

"""Which finished beam is the translation. Log-probability alone favours short code."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Mapping

from nl2code.neural.search import Beam
from nl2code_training.paper.bleu import tokens

Choice = Callable[[Mapping[Beam, str]], str]
"""From each beam's code, to the one chosen."""

_BONUS_A_STEP, _SHARPNESS = 1, 0.3
_LONGEST_GRAM = 4


def likeliest_by_step(codes: Mapping[Beam, str]) -> str:
    return codes[max(codes, key=lambda beam: statistics.fmean(beam.log_probs))]


def consensus(codes: Mapping[Beam, str]) -> str:
    """Minimum Bayes risk: the code that shares most n-grams with the likely others."""
    grams = {beam: _grams(code) for beam, code in codes.items()}
    weights = {b: math.exp(_SHARPNESS * (b.score + _BONUS_A_STEP * len(b.ids))) for b in codes}

    def agreement(beam: Beam) -> float:
        return sum(weights[other] * _overlap(grams[beam], grams[other]) for other in codes)

    return codes[max(codes, key=agreement)]


def _grams(code: str) -> Counter[str]:
    words = tokens(code)
    lengths = range(1, _LONGEST_GRAM + 1)
    return Counter(" ".join(words[i : i + n]) for n in lengths for i in range(len(words) - n + 1))


def _overlap(one: Counter[str], other: Counter[str]) -> float:
    return (one & other).total() / max(one.total(), other.total(), 1)

"""CoNaLa's BLEU: corpus BLEU-4 without smoothing, on tokens of its own."""

import re
from collections.abc import Iterable

from sacrebleu.metrics.bleu import BLEU


def tokens(code: str) -> list[str]:
    spaced = re.sub(r"([^A-Za-z0-9_])", r" \1 ", re.sub(r"['\"]", "`", code))
    return re.sub(r"(?<=[a-z])(?=[A-Z])", " ", spaced).split()


def bleu(guesses: Iterable[str], references: Iterable[str]) -> float:
    ours, theirs = ([" ".join(tokens(code)) for code in side] for side in (guesses, references))
    metric = BLEU(tokenize="none", smooth_method="none", force=True)
    return float(metric.corpus_score(ours, [theirs]).score)

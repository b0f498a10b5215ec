"""What the network reads and writes, and how both become numbers. Training uses this too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Action = str | int
"""One step of output: a symbol of the vocabulary, or the index of a unit of the prompt."""

END = "<end>"
"""The symbol that closes every output. Its id is 0, and it also starts the decoder."""

MAX_PIECES = 512
MAX_ACTIONS = 128
MAX_TAGS = 6

_UNKNOWN_PIECE, _FIRST_PIECE = 100, 101  # BERT's [UNK] and [CLS]
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W_])_+(?=[^\W_])")


class Segment(NamedTuple):
    text: str
    tags: tuple[str, ...] = ()
    """Facts about the text. Each is a learned vector, added to every piece of it."""
    units: tuple[int, ...] = ()
    """The things to point at that the text stands for. A unit is the mean of all its pieces."""


Prompt = Sequence[Segment]


@dataclass(frozen=True)
class Example:
    prompt: Prompt
    actions: Sequence[Action]


class Features(NamedTuple):
    pieces: NDArray[np.int64]  # [pieces]
    tags: NDArray[np.int64]  # [pieces, MAX_TAGS], 0 for none
    pooling: NDArray[np.float32]  # [units, pieces], rows sum to 1


class Vocabulary:
    def __init__(self, tokenizer_file: Path, tags: Sequence[str], symbols: Sequence[str]) -> None:
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        self.tags = frozenset(tags)
        self._tag_ids = {tag: index for index, tag in enumerate(tags, 1)}
        self.symbols = [END, *symbols]
        self._symbol_ids = {symbol: index for index, symbol in enumerate(self.symbols)}
        self.pieces = lru_cache(1 << 16)(self._pieces)

    def _pieces(self, text: str) -> tuple[int, ...]:
        """Word pieces, with `body_mass` and `bodyMass` read as the words that people say."""
        words = _WORD_BREAK.sub(" ", text).encode(errors="replace").decode()
        encoding = self._tokenizer.encode(words, add_special_tokens=False)
        return tuple(map(int, encoding.ids)) or (_UNKNOWN_PIECE,)

    def features(self, prompt: Prompt) -> Features:
        """Raises ValueError for a prompt of more than MAX_PIECES word pieces."""
        spans = []
        pieces = [_FIRST_PIECE]
        for segment in prompt:
            start = len(pieces)
            pieces += self.pieces(segment.text)
            spans.append(slice(start, len(pieces)))
        if len(pieces) > MAX_PIECES:
            raise ValueError(f"the prompt is longer than {MAX_PIECES} word pieces")

        unit_count = 1 + max((unit for segment in prompt for unit in segment.units), default=0)
        tags = np.zeros((len(pieces), MAX_TAGS), np.int64)
        pooling = np.zeros((unit_count, len(pieces)), np.float32)
        for segment, span in zip(prompt, spans, strict=True):
            for place, tag in enumerate(segment.tags):
                tags[span, place] = self._tag_ids[tag]
            for unit in segment.units:
                pooling[unit, span] = 1
        pooling /= np.maximum(pooling.sum(axis=1, keepdims=True), 1)
        return Features(np.array(pieces, np.int64), tags, pooling)

    def action_id(self, action: Action) -> int:
        return self._symbol_ids[action] if isinstance(action, str) else len(self.symbols) + action

    def action(self, action_id: int) -> Action:
        unit = action_id - len(self.symbols)
        return self.symbols[action_id] if unit < 0 else unit

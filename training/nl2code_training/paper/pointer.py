"""Our best CoNaLa model: the shipped model's network, taught CoNaLa's own spelling of code."""

import json
import random
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from nl2code.completion.request import TAGS, Request
from nl2code.neural.manifest import TOKENIZER
from nl2code.neural.prompt import Example, Segment, Vocabulary
from nl2code_training import conala
from nl2code_training.batches import Encoded, encode
from nl2code_training.code.pairs import mark_copies
from nl2code_training.code.symbols import SYMBOLS, Symbols, learn_symbols
from nl2code_training.conala import Pair
from nl2code_training.paper.scoring import Validation
from nl2code_training.supervised import Settings, Supervised

_SHARES = {"curated": 0.25, "mined": 0.6, "documented": 0.15}
_TAGS = (*TAGS, *_SHARES)
_LONGEST_TEXT, _LONGEST_CODE = 200, 160


class PointerCodec:
    def __init__(self, run: Path) -> None:
        self.symbols = Symbols(run / SYMBOLS)
        self._run = run

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self._run / TOKENIZER, _TAGS, self.symbols.texts)

    def example(self, pair: Pair, source: str = "curated") -> Example:
        """The prompt says where a pair is from, so that noisy ones don't set the style."""
        request = Request(pair.text, [])
        actions = self.symbols.actions(_marked(pair), request.units)
        return Example([Segment(":", (source,)), *request.prompt], actions)

    def encode(self, pair: Pair) -> Encoded:
        return encode(self.example(pair), self._vocabulary)

    def decode(self, pair: Pair, ids: Sequence[int]) -> str:
        texts = [*Request(pair.text, []).units, ""]
        actions = map(self._vocabulary.action, ids)
        return "".join(texts[action] if isinstance(action, int) else action for action in actions)


class PointerTask:
    tags = _TAGS

    def __init__(self, data: Path, run: Path) -> None:
        sources = {
            "curated": conala.for_training(conala.curated_pairs(data)),
            "mined": conala.for_training(conala.mined_pairs(data)),
            "documented": _documented_pairs(data / "pairs" / "apidocs.jsonl"),
        }
        self._pairs = {name: list(filter(_is_short, found)) for name, found in sources.items()}
        self._odds = {name: share for name, share in _SHARES.items() if self._pairs[name]}
        if not (run / SYMBOLS).exists():
            pairs = [*self._pairs["curated"] * 4, *self._pairs["mined"]]
            learn_symbols(map(_marked, pairs), run / SYMBOLS)
        self.codec = PointerCodec(run)
        self.symbols = self.codec.symbols.texts

    def sample(self, rng: random.Random) -> Example:
        (source,) = rng.choices(list(self._odds), list(self._odds.values()))
        return self.codec.example(rng.choice(self._pairs[source]), source)


class PointerRegime(Supervised):
    def __init__(self, settings: Settings, data: Path, run: Path) -> None:
        task = PointerTask(data, run)
        super().__init__(task, settings, run)
        self._validation = Validation(task.codec, conala.validation_pairs(data), run)

    def review(self) -> dict[str, float]:
        return self._validation.review(self.state)


def _documented_pairs(file: Path) -> list[Pair]:
    rows = map(json.loads, file.read_bytes().splitlines() if file.exists() else [])
    return [Pair(row["intent"], row["snippet"]) for row in rows]


def _is_short(pair: Pair) -> bool:
    return len(pair.text) <= _LONGEST_TEXT and len(pair.code) <= _LONGEST_CODE


def _marked(pair: Pair) -> str:
    return mark_copies(pair.text, pair.code, names=())

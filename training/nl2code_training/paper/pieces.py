"""The paper's input and output: a SentencePiece vocabulary on each side."""

import io
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from nl2code.neural.prompt import MAX_ACTIONS, MAX_TAGS, Features
from nl2code_training.batches import Encoded
from nl2code_training.conala import Pair

TEXT_PIECES, CODE_PIECES = "text.model", "code.model"
_END, _START, _UNKNOWN = range(3)
_NEWLINE = "\u21b5"  # SentencePiece learns from single lines.


class Pieces:
    def __init__(self, file: Path) -> None:
        self._processor = SentencePieceProcessor(model_file=str(file))

    def __len__(self) -> int:
        return len(self._processor)

    def ids(self, text: str) -> list[int]:
        return list(self._processor.encode(text.replace("\n", _NEWLINE)))[: MAX_ACTIONS - 1]

    def text(self, ids: Sequence[int]) -> str:
        return str(self._processor.decode(list(ids))).replace(_NEWLINE, "\n")


def learn_pieces(texts: Iterable[str], size: int, file: Path) -> None:
    model = io.BytesIO()
    SentencePieceTrainer.train(
        sentence_iterator=(text.replace("\n", _NEWLINE) for text in texts),
        model_writer=model,
        vocab_size=size,
        hard_vocab_limit=False,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        eos_id=_END,
        bos_id=_START,
        unk_id=_UNKNOWN,
        num_threads=1,
        minloglevel=2,
    )
    file.write_bytes(model.getvalue())


def encode_ids(source: Sequence[int], target: Sequence[int]) -> Encoded:
    """An example with no tags and no units. Its piece `i + 1` is `source[i]`."""
    pieces = np.array([_START, *source])
    tags = np.zeros((len(pieces), MAX_TAGS), np.int64)
    pooling = np.zeros((0, len(pieces)), np.float32)
    return Encoded(Features(pieces, tags, pooling), np.array([*target, _END]))


class PieceCodec:
    def __init__(self, run: Path) -> None:
        self.text_pieces, self.code_pieces = Pieces(run / TEXT_PIECES), Pieces(run / CODE_PIECES)

    def encode(self, pair: Pair) -> Encoded:
        return encode_ids(self.text_pieces.ids(pair.text), self.code_pieces.ids(pair.code))

    def decode(self, pair: Pair, ids: Sequence[int]) -> str:
        return self.code_pieces.text(ids)

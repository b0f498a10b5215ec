"""The SentencePiece vocabulary of code, in which a copied text is a single step."""

import io
import shutil
import string
from collections.abc import Iterable
from pathlib import Path

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from nl2code.neural.prompt import Action
from nl2code_training.code.drafts import COPY

SYMBOLS = "code.model"
SIZE = 3400
# SentencePiece reads lines and treats blanks specially, so these travel as other characters.
_POINTER, _STAND_INS = "\u2192", {"\n": "\u21b5", "    ": "\u21e5", " ": "\u2423"}


def _disguise(code: str) -> str:
    for text, stand_in in _STAND_INS.items():
        code = code.replace(text, stand_in)
    return code


def _reveal(piece: str) -> str:
    for text, stand_in in _STAND_INS.items():
        piece = piece.replace(stand_in, text)
    return piece


def learn_symbols(codes: Iterable[str], file: Path) -> None:
    model = io.BytesIO()
    lines = (part for code in codes if (part := _disguise(COPY.sub(_POINTER, code))))
    SentencePieceTrainer.train(
        sentence_iterator=lines,
        model_writer=model,
        model_type="unigram",
        vocab_size=SIZE,
        hard_vocab_limit=False,
        user_defined_symbols=[_POINTER],
        required_chars=string.ascii_letters + string.digits + string.punctuation,
        character_coverage=0.9999,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        split_by_whitespace=False,
        split_by_unicode_script=False,
        max_sentencepiece_length=16,
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(model.getvalue())


def take_over_symbols(source: Path, run: Path) -> None:
    if (source / SYMBOLS).exists() and not (run / SYMBOLS).exists():
        run.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / SYMBOLS, run / SYMBOLS)


class Symbols:
    def __init__(self, file: Path) -> None:
        self._pieces = SentencePieceProcessor(model_file=str(file))
        self.texts = [_reveal(self._pieces.id_to_piece(i)) for i in range(len(self._pieces))]

    def actions(self, code: str, units: dict[str, int]) -> list[Action]:
        """Point at each copied text, or else at its words; spell out what the prompt lacks."""
        pointers: list[int] = []

        def point(text: str) -> str:
            parts = [text] if text in units else text.split(" ")
            if not all(part in units for part in parts):
                return text
            pointers.extend(units[part] for part in parts)
            return " ".join(_POINTER * len(parts))

        line = _disguise(COPY.sub(lambda match: point(match[1]), code.replace(_POINTER, "")))
        texts = [self.texts[piece] for piece in self._pieces.encode(line)]
        return [pointers.pop(0) if text == _POINTER else text for text in texts]

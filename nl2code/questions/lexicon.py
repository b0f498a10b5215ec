"""What the parser knows of single words before the network runs: their meanings and spellings."""

import json
import math
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nl2code_executor import InputError

from .synonyms import Synonyms
from .words import singular, split_words

FILE_NAME = "lexicon.npz"
_EVERYDAY_WORDS = 300
_LONGEST_GLUED = 40
_COST_OF_A_LETTER = 0.68
Vectors = NDArray[np.float32]


class Lexicon:
    """A vector for each word. The first `common` words are those that questions often hold."""

    def __init__(
        self, words: Sequence[str], vectors: NDArray[np.int8], common: int, synonyms: Synonyms
    ) -> None:
        self.synonyms = synonyms
        self._words = list(words)
        self._rows = {word: row for row, word in enumerate(words)}
        self._vectors = vectors
        self._common = self._words[:common]
        self.vector = lru_cache(maxsize=20_000)(self._vector)
        self.respell = lru_cache(maxsize=20_000)(self._respell)
        self.name_words = lru_cache(maxsize=50_000)(self._name_words)

    @classmethod
    def load(cls, folder: Path) -> "Lexicon":
        try:
            with np.load(folder / FILE_NAME) as saved:
                text = json.loads(saved["text"].tobytes())
                words, common = text.pop("words"), text.pop("common")
                return cls(words, saved["vectors"], common, Synonyms(**text))
        except (OSError, EOFError, ValueError, KeyError, TypeError, BadZipFile) as error:
            raise InputError(f"{folder / FILE_NAME} is missing or damaged") from error

    def save(self, folder: Path) -> None:
        text = {"words": self._words, "common": len(self._common), **vars(self.synonyms)}
        encoded = np.frombuffer(json.dumps(text).encode(), np.uint8)
        np.savez(folder / FILE_NAME, text=encoded, vectors=self._vectors)

    def with_synonyms(self, synonyms: Synonyms) -> "Lexicon":
        return Lexicon(self._words, self._vectors, len(self._common), synonyms)

    def __contains__(self, word: str) -> bool:
        return word in self._rows or singular(word) in self._rows

    def is_everyday(self, word: str) -> bool:
        """Whether questions use the word so often that it tells nothing of their data."""
        return self._rows.get(word, _EVERYDAY_WORDS) < _EVERYDAY_WORDS

    def vectors(self, words: Iterable[str]) -> Vectors:
        """One row of unit length for each word, or of zeros for an unknown one."""
        rows = [self.vector(word) for word in words]
        return np.array(rows, np.float32).reshape(len(rows), self._vectors.shape[1])

    def phrase_vector(self, words: Iterable[str]) -> Vectors:
        return _unit(self.vectors(words).sum(axis=0))

    def _vector(self, word: str) -> Vectors:
        row = self._rows.get(word, self._rows.get(singular(word)))
        if row is None:
            return np.zeros(self._vectors.shape[1], np.float32)
        return _unit(self._vectors[row].astype(np.float32))

    def _respell(self, word: str) -> str:
        """The common word that an unknown one is a typo of, or else the word itself."""
        if len(word) < 4 or not word.isalpha() or word in self:
            return word
        slips = 2 if len(word) > 8 else 1
        match = process.extractOne(word, self._common, scorer=OSA.distance, score_cutoff=slips)
        return match[0] if match else word

    def _name_words(self, name: str) -> tuple[str, ...]:
        """The words of a column's or a table's name, with `unitprice` taken apart."""
        return tuple(part for word in split_words(name) for part in self._split_compound(word))

    def _split_compound(self, word: str) -> tuple[str, ...]:
        """The cheapest way to spell the word in parts, if that is good enough to be meant."""
        if word in self or word in self._starts or not word.isalpha() or len(word) > _LONGEST_GLUED:
            return (word,)
        best: list[tuple[float, tuple[str, ...]]] = [(0, ())]
        for end in range(1, len(word) + 1):
            ways = ((cost, parts, word[start:end]) for start, (cost, parts) in enumerate(best))
            best.append(min((cost + self._cost(new), (*parts, new)) for cost, parts, new in ways))
        cost, parts = best[-1]
        is_anchored = 3 * sum(len(part) for part in parts if self._cost(part) == 1) >= len(word)
        is_plain = all(len(part) > 3 and part in self for part in parts)
        is_meant = is_plain or (is_anchored and cost <= _COST_OF_A_LETTER * len(word))
        return parts if is_meant else (word,)

    def _cost(self, part: str) -> float:
        """How unlikely the letters are as a part of a name."""
        if len(part) > 1 and self._rows.get(singular(part), math.inf) < len(self._common):
            return 1 if len(part) > 2 or self.is_everyday(part) or part == "id" else 1.7
        if len(part) > 3 and part in self:
            return 1.3
        is_short = part in self._starts or (1 < len(part) < 5 and part in self.synonyms.kinship)
        return 1.7 if is_short else 1.7 + 0.6 * len(part)

    @cached_property
    def _starts(self) -> set[str]:
        """The common words cut short, as in `perc` and `educ`."""
        return {word[:end] for word in self._common for end in range(3, len(word))}


def _unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1)

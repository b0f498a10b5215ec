"""Match a question's words to the cells of a text column."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from .codes import other_names
from .lexicon import Lexicon
from .synonyms import key_of
from .words import FUNCTION_WORDS, is_contraction, same_word, singular, spelling_score, split_words

EXACT, PART, ALIKE = 1.0, 0.8, 0.6
RELATED = 0.3
"""Near in meaning, and so only a suggestion: word vectors put north as near to south as can be."""
_MOST_VALUES_COMPARED = 300
_LONGEST_VALUE = 12
_HINT_SIMILARITY = 0.55
_NEGATIONS = frozenset({"no", "non", "not", "un"})
_DERIVED = re.compile(r"(?:an|ish|ese|ch|ic|ine|ern|y|ing|ed|er)$")


@lru_cache(maxsize=50_000)
def value_key(text: str) -> str:
    """The same for "Gift vouchers" and "gift_voucher"."""
    return "".join(map(singular, split_words(text)))


class Match(NamedTuple):
    values: list[str]
    score: float


class ValueIndex:
    def __init__(self, values: Sequence[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._values = values
        self.by_key: dict[str, list[str]] = defaultdict(list)
        self.by_word: dict[str, list[str]] = defaultdict(list)
        self._words = {value: split_words(value)[:_LONGEST_VALUE] for value in values}
        for value, words in self._words.items():
            self.by_key[value_key(value)].append(value)
            for word in {singular(word) for word in words} - (FUNCTION_WORDS - _NEGATIONS):
                self.by_word[word].append(value)
        self.compared = values if len(values) <= _MOST_VALUES_COMPARED else []
        for value, names in other_names(self.compared).items():
            self._words[value] = split_words(names[0])
            for name in names:
                self.by_key.setdefault(value_key(name), [value])
        self.by_key.pop("", None)
        self.by_sense: dict[int, list[str]] = defaultdict(list)
        for value in self.compared:
            for sense in self._senses(self._words[value]):
                self.by_sense[sense].append(value)
        self._vectors = np.array([lexicon.phrase_vector(self._words[v]) for v in self.compared])
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in {word for value in self.compared for word in self._words[value]}:
            self._by_initial[word[0]].append(word)

    def resembles(self, word: str) -> bool:
        """Whether the word is close to some value, in spelling or in meaning."""
        if any(spelling_score(word, other) >= 0.7 for other in self._by_initial.get(word[0], ())):
            return True
        return bool(self.compared) and self._similarities([word]).max() >= _HINT_SIMILARITY

    def exactly(self, text: str) -> list[str]:
        """The value that the text spells, in each mix of capitals that the column has."""
        same = self.by_key.get(value_key(text), [text] if text in self._words else [])
        if alike := [value for value in same if value.strip().casefold() == text.casefold()]:
            return [text] if text in alike and len(text) < 3 else alike
        return same if len({value.casefold() for value in same}) == 1 else []

    def match(self, text: str) -> Match:
        if same := self.exactly(text) or self.exactly(re.sub(r"['\u2019]s?$", "", text)):
            return Match(same, EXACT)
        words = [
            word for word in split_words(text) if word not in FUNCTION_WORDS or word in _NEGATIONS
        ]
        holders = [set(self.by_word.get(singular(word), ())) for word in words]
        holding_all = set.intersection(*holders) if holders else set()
        # "Urgent" is a part of "Non-urgent", but doesn't mean it.
        if parts := [v for v in holding_all if _NEGATIONS & {*self._words[v]} <= {*words}]:
            return Match(sorted(parts), PART)
        if variants := words and self._variants(words):
            return Match(variants, ALIKE)
        synonyms = {v for s in self._senses(split_words(text)) for v in self.by_sense.get(s, ())}
        if len(synonyms) == 1:
            return Match(list(synonyms), ALIKE)
        return Match(self._nearest_in_meaning(words), RELATED)

    def nearest(self, text: str, count: int = 3) -> list[str]:
        found = process.extract(text, self._values, processor=str.casefold, limit=count)
        return [value for value, *_ in found]

    def _senses(self, words: list[str]) -> list[int]:
        return self._lexicon.synonyms.values.get(key_of(words), [])

    def _variants(self, words: list[str]) -> list[str]:
        """The one value that the words are another form of."""
        found = [value for value in self.compared if self._is_variant(words, self._words[value])]
        return found if len(found) == 1 else []

    def _is_variant(self, asked: list[str], own: list[str]) -> bool:
        for long, short in ((asked, own), (own, asked)):
            if len(long) > 1 and ["".join(word[0] for word in long)] == short:
                return True
        own = [word for word in own if word not in FUNCTION_WORDS or word in _NEGATIONS]
        return len(asked) == len(own) and all(map(self._is_form_of, asked, own))

    def _is_form_of(self, asked: str, own: str) -> bool:
        """A typo, an adjective or an abbreviation. Austria is none of these to Australia."""
        if same_word(asked, own) or not (asked + own).isalpha() or asked[0] != own[0]:
            return same_word(asked, own)
        slips = 2 if len(own) > 8 else 1 if len(own) > 3 else 0
        if asked not in self._lexicon and OSA.distance(asked, own) <= slips:
            return True
        short, long = sorted((asked, own), key=len)
        is_start = len(short) > 2 and long.startswith(short)
        if len(short) <= 4 < len(long) and (is_start or is_contraction(short, long)):
            return True
        if is_start and short == own and own not in self._lexicon:
            return True  # A cell that is no word was cut short: herbi, for herbivore.
        ending = _DERIVED.search(singular(asked))
        if not ending or asked[:2] != own[:2] or (ending[0] == "an" and len(asked) == len(own)):
            return False
        similarity = self._lexicon.vector(asked) @ self._lexicon.vector(own)
        return bool(similarity >= _HINT_SIMILARITY)

    def _nearest_in_meaning(self, words: list[str]) -> list[str]:
        if not self.compared:
            return []
        similarities = self._similarities(words)
        best = int(similarities.argmax())
        return [self.compared[best]] if similarities[best] >= _HINT_SIMILARITY else []

    def _similarities(self, words: list[str]) -> np.ndarray:
        similarities: np.ndarray = self._vectors @ self._lexicon.phrase_vector(words)
        return similarities


@lru_cache(maxsize=10_000)
def index_values(values: tuple[str, ...], lexicon: Lexicon) -> ValueIndex:
    return ValueIndex(values, lexicon)

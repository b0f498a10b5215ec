"""Which wordings can mean the same column or cell, by the thesaurus that training compiles."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from .words import FUNCTION_WORDS, singular, split_words

Senses = dict[str, list[int]]
"""For the key of each wording, the numbers of the entries that list it."""
Kinship = dict[str, dict[str, float]]
"""What to add to the cosine of two singular words that named the same columns in training."""

_MEANINGLESS = FUNCTION_WORDS - {"no", "not", "over", "under", "us"}


@dataclass(frozen=True)
class Synonyms:
    kinship: Kinship = field(default_factory=dict)
    names: Senses = field(default_factory=dict)
    values: Senses = field(default_factory=dict)


def key_of(words: Iterable[str]) -> str:
    return " ".join(singular(word) for word in words if word not in _MEANINGLESS)


def index_senses(entries: Iterable[Iterable[str]]) -> Senses:
    senses = defaultdict(list)
    for number, wordings in enumerate(entries):
        for key in sorted({key_of(split_words(wording)) for wording in wordings}):
            if len(key) > 1:  # A letter could stand for anything.
                senses[key].append(number)
    return dict(senses)

"""The ways in which people name columns, and mistype questions."""

import random
import re

from nl2code.questions.words import FUNCTION_WORDS, split_words

_UNITS = ["usd", "kg", "pct", "mm", "val", "num", "2019", "eur", "tot", "cm", "g", "m"]


def restyle(noun: str, rng: random.Random, *, is_number: bool) -> str:
    """A column's name for the noun: `gross_pay_usd`, `GrossPay` or `grs_pay`."""
    words = [word for word in split_words(noun) if word not in FUNCTION_WORDS] or [noun]
    if rng.random() < 0.2:
        words = [_shortened(word, rng) if rng.random() < 0.6 else word for word in words]
    if is_number and rng.random() < 0.15:
        words.append(rng.choice(_UNITS))
    if rng.random() < 0.08:
        return "".join(words)
    return "_".join(words) if rng.random() < 0.7 else "".join(map(str.title, words))


def mistype(text: str, rng: random.Random) -> str:
    """The text with one slip in one long word."""
    words = list(re.finditer(r"[a-z]{5,}", text))
    if not words:
        return text
    word = rng.choice(words)
    at = rng.randrange(word.start() + 1, word.end() - 1)
    slip = rng.choice([text[at + 1] + text[at], text[at + 1], text[at] + text[at : at + 2]])
    return text[:at] + slip + text[at + 2 :]


def _shortened(word: str, rng: random.Random) -> str:
    if len(word) < 5:
        return word
    if rng.random() < 0.6:
        return word[: rng.randint(3, 4)]
    return (word[0] + re.sub("[aeiou]", "", word[1:]))[:4]

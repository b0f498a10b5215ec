"""Words as they are written in questions, column names and cells."""

import re
import unicodedata
from functools import lru_cache

from rapidfuzz.distance import OSA, Prefix

# A word ends at a change of case, as in InvoiceDate. It keeps the signs of "A+" and "C#".
WORD = r"(?:[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_])|[A-Z]?[^\W\dA-Z_]+)(?:[-+#]\+?(?![\w+-]))?"
_WORD_OR_NUMBER = re.compile(rf"{WORD}|\d+(?:\.\d+)?")
_VOWELS = frozenset("aeiou")

FUNCTION_WORDS = frozenset(
    """a about across all also an and any are as at be been between both but by can could did do
    does each every for from give had has have how i if in into is it its just like me much my no
    not of on only or our over per please s show so some t tell than that the their them then there
    these they this those to under us versus vs want was we were what whats when where which who
    whose will with would you your""".split()
)
# These frame a request, so they match a name only by their spelling.
REQUEST_WORDS = frozenset(
    """above average below calculate chart compute count counts display draw except find get
    graph least less list many mean median more most need plot return see""".split()
)


def split_words(text: str) -> list[str]:
    """The words of `BodyMass_g` are body, mass and g."""
    return list(filter(None, map(fold, _WORD_OR_NUMBER.findall(text))))


def fold(word: str) -> str:
    """The word without its case and accents."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFKD", word.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes", "uses")) else word[:-1]


def same_word(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    return singular(short) == singular(long) or (len(short) > 1 and long == short + "s")


@lru_cache(maxsize=200_000)
def spelling_score(asked: str, name: str) -> float:
    """How surely two words are one, going by their letters alone: from 0 to 1."""
    if same_word(asked, name):
        return 1.0
    if asked in FUNCTION_WORDS or not asked.isalpha():
        return 0.0
    short, long = sorted((singular(asked), singular(name)), key=len)
    if asked in REQUEST_WORDS and len(name) > len(asked) - 2:
        return 0.0
    if len(short) >= 5 and OSA.distance(short, long) == 1:
        return 0.85
    shared = Prefix.similarity(short, long)
    if shared >= max(5, len(short) - 2) or long.removeprefix(short) in ("d", "ed", "ing"):
        return 0.8
    if shared == len(short) >= 3 or is_contraction(short, long):
        return 0.7 if len(short) > 2 else 0.5
    return 0.0


def is_contraction(short: str, long: str) -> bool:
    """Whether `short` is `long` with letters left out, as qty is of quantity."""
    if len(short) < 2 or short[0] != long[0] or _VOWELS & set(short[2 if len(short) > 3 else 1 :]):
        return False
    letters = iter(long)
    return all(letter in letters for letter in short)

"""A comment and the variables in scope, as a prompt for the model. Training uses this too."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from nl2code.completion.literals import type_of_literal
from nl2code.completion.values import Values
from nl2code.completion.variables import KINDS, Field, Type, Variable
from nl2code.completion.words import FILLER_WORDS, ROLES, Word, split_words
from nl2code.neural.prompt import Segment

TAGS = (
    *ROLES,
    *("variable", "field", "listed", "named", "alluded", "latest", "capital"),
    *(f"is {kind}" for kind in KINDS),
    *(f"of {kind}" for kind in KINDS),
)

_NAMED = 8
_UNNAMED_VARIABLES = 7
_UNNAMED_FIELDS = 8
_SHOWN_CHARACTERS = 24
_LONGEST_NAME = 4  # in words
_NAME_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+|\d+")
_UNIT = re.compile(r"\s*[(\[][^()]*[)\]]$|_(mm|cm|km|kg|g|ms|usd|eur|pct)$")


@lru_cache(1 << 14)
def stems(name: str) -> tuple[str, ...]:
    """A name's words, reduced so that `userEntries` and "user entry" agree."""
    parts = _NAME_PART.findall(name.removeprefix("self."))
    return tuple(re.sub(r"(?<=..)(ies|es|s|e|y)$", "", part.lower()) for part in parts)


def _type_tags(type_: Type) -> tuple[str, ...]:
    return (f"is {type_.kind}", f"of {type_.item}")


class Request:
    """The comment's words come first, then the variables that matter with their fields."""

    def __init__(self, comment: str, variables: Sequence[Variable]) -> None:
        """`variables` are in order of their last assignment."""
        self.comment = comment
        self._by_name = {variable.name: variable for variable in variables}
        self._values = Values(variables)
        words = [part for word in split_words(comment) for part in self._split_dotted(word)]
        self.words = list(self._values.respell(words))
        self.units: dict[str, int] = {}
        """The index of each text that can be copied."""

        self._said = {word.copied for word in self.words}
        self._said_stems = {stem for word in self.words for stem in stems(word.shown)}
        self._said_stems -= FILLER_WORDS
        self._implied = {held.field for held in map(self._values.find, self.words) if held}
        self._phrases = self._index_phrases()
        self._links: dict[int, Variable | Field] = {}
        listing = list(self._list_scope(variables))
        self.prompt = [*(self._read_word(*entry) for entry in enumerate(self.words)), *listing]

    def _split_dotted(self, word: Word) -> list[Word]:
        """`df.price` is a variable and its attribute, though `data.csv` is a file."""
        head, _, rest = word.copied.partition(".")
        if word.role != "path" or head not in self._by_name or not rest.isidentifier():
            return [word]
        if type_of_literal(ast.Constant(word.copied)).kind == "filename":
            return [word]
        return [Word(head, head, "word"), Word(".", ".", "mark"), Word(rest, rest, "word")]

    def _index_phrases(self) -> dict[str, list[int]]:
        """The places of the words in each short run, by its joined stems."""
        phrases: dict[str, list[int]] = {}
        for start in range(len(self.words)):
            joined = ""
            for end, word in enumerate(self.words[start : start + _LONGEST_NAME], start + 1):
                if not stems(word.shown):
                    break
                joined += "".join(stems(word.shown))
                phrases.setdefault(joined, []).extend(range(start, end))
        return phrases

    def _places(self, name: str) -> list[int]:
        """Where the comment says the name. People leave out a unit: `Body Mass (g)`, `mass_kg`."""
        spellings = ("".join(stems(text)) for text in (name, _UNIT.sub("", name)))
        return next(filter(None, map(self._phrases.get, spellings)), [])

    def _mention(self, name: str) -> tuple[str, ...]:
        if name in self._said or self._places(name):
            return ("named",)
        is_alluded = name in self._implied or not self._said_stems.isdisjoint(stems(name))
        return ("alluded",) if is_alluded else ()

    def _shortlist(self, names: Sequence[str], spare: int) -> list[str]:
        """The names that the comment says, then `spare` others, those it alludes to first."""
        groups: dict[tuple[str, ...], list[str]] = {("named",): [], ("alluded",): [], (): []}
        for name in names:
            groups[self._mention(name)].append(name)
        named, alluded, others = groups.values()
        return named[:_NAMED] + (alluded + others)[:spare]

    def _list_scope(self, variables: Sequence[Variable]) -> Iterator[Segment]:
        chosen = self._shortlist(
            [variable.name for variable in reversed(variables)], _UNNAMED_VARIABLES
        )
        with_fields = [name for name in chosen if self._by_name[name].type.fields][:2]
        for variable in variables:
            if variable.name not in chosen:
                continue
            latest = ("latest",) if variable is variables[-1] else ()
            yield self._list(variable, ("variable", *_type_tags(variable.type), *latest))
            fields = variable.type.fields
            spare = _UNNAMED_FIELDS if variable.name in with_fields else 0
            names = self._shortlist([field.name for field in fields], spare)
            for field in fields:
                if field.name in names:
                    yield self._list(field, ("field", f"is {field.kind}"))

    def _list(self, entry: Variable | Field, tags: tuple[str, ...]) -> Segment:
        for place in self._places(entry.name):
            if place not in self._links or self.words[place].copied == entry.name:
                self._links[place] = entry
        tags = ("listed", *tags, *self._mention(entry.name))
        return Segment(entry.name[:_SHOWN_CHARACTERS], tags, (self._unit(entry.name),))

    def _read_word(self, place: int, word: Word) -> Segment:
        tags: tuple[str, ...] = (word.role, "capital") if word.shown[:1].isupper() else (word.role,)
        units = {self._unit(word.copied)}
        match self._by_name.get(word.copied) or self._links.get(place):
            case Variable(name, type_):
                tags += (
                    "variable",
                    "named" if name == word.copied else "alluded",
                    *_type_tags(type_),
                )
                units.add(self._unit(name))
            case Field(name, kind):
                tags += ("field", f"is {kind}")
                units.add(self._unit(name))
            case None if held := self._values.find(word):
                tags += ("alluded",)
                units.add(self._unit(held.field))
            case None if word.role not in ("word", "mark"):
                tags += _type_tags(_literal_type(word))
        return Segment(_shorten(word), tags, tuple(units))

    def _unit(self, text: str) -> int:
        return self.units.setdefault(text, len(self.units))


def _shorten(word: Word) -> str:
    """A long literal is known by its two ends: a file's is its extension."""
    if word.role == "display":
        return word.shown[0] + word.shown[-1]
    if len(word.shown) <= _SHOWN_CHARACTERS:
        return word.shown
    return f"{word.shown[: _SHOWN_CHARACTERS // 2]} {word.shown[-5:]}"


def _literal_type(word: Word) -> Type:
    if word.role in ("display", "number", "backticked"):
        try:
            return type_of_literal(ast.parse(word.copied, mode="eval").body)
        except (SyntaxError, ValueError):
            return Type()
    return type_of_literal(ast.Constant(word.copied))

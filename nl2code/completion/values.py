"""Words of a comment that are values of the buffer's records, and so imply their field."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from nl2code.completion.variables import Variable
from nl2code.completion.words import FILLER_WORDS, Word

_LONGEST_VALUE = 4  # in words


class Held(NamedTuple):
    field: str
    value: str


class Values:
    def __init__(self, variables: Sequence[Variable]) -> None:
        fields = [field for variable in variables for field in variable.type.fields]
        names = {variable.name.casefold() for variable in variables} | FILLER_WORDS
        names |= {field.name.casefold() for field in fields}
        self._held = {
            value.casefold(): Held(field.name, value)
            for field in fields
            for value in field.values
            if value.casefold() not in names
        }

    def find(self, *words: Word) -> Held | None:
        return self._held.get(_joined(words).casefold())

    def respell(self, words: list[Word]) -> Iterator[Word]:
        """Where the buffer holds "New York", the words "new york" are one, and copy that."""
        while words:
            runs = (words[:length] for length in range(_LONGEST_VALUE, 0, -1))
            run = next((run for run in runs if self.find(*run)), words[:1])
            if run[0].role == "word" and (held := self.find(*run)):
                yield Word(_joined(run), held.value, "word")
            else:
                yield from run
            words = words[len(run) :]


def _joined(words: Sequence[Word]) -> str:
    return " ".join(word.shown for word in words)

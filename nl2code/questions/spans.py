"""Cut a question into the spans that the parser can point at: words, numbers and dates."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from .dates import Period, find_dates
from .numbers import Number, find_numbers
from .words import WORD, fold

_WORD_OR_SIGN = re.compile(rf"{WORD}|[<>!=]=|<>|[^\w\s]")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|'[^']+'|`[^`]+`|“[^”]+”|\u2018[^\u2019]+\u2019)(?!\w)""")
_SILENT = frozenset("\"'`“”\u2018\u2019")


@dataclass(frozen=True, eq=False)
class Span:
    text: str
    start: int
    end: int
    number: Number | None = None
    period: Period | None = None
    is_quoted: bool = False

    @cached_property
    def word(self) -> str:
        return fold(self.text)


def split_question(question: str, today: date | None = None) -> list[Span]:
    quoted = [range(*match.span()) for match in _QUOTED.finditer(question)]
    spans = []
    rest = question

    def add(start: int, end: int, number: Number | None, period: Period | None) -> None:
        is_quoted = any(start in quotation for quotation in quoted)
        spans.append(Span(question[start:end], start, end, number, period, is_quoted))

    for start, end, period in find_dates(question, today or date.today()):
        # "The 60s" may be years or ages.
        decade = re.fullmatch(r"(\d0)'?s", question[start:end])
        add(start, end, decade and Number(int(decade[1])), period)
        rest = _blanked(rest, start, end)
    for start, end, number in find_numbers(rest):
        add(start, end, number, None)
        rest = _blanked(rest, start, end)
    for match in _WORD_OR_SIGN.finditer(rest):
        if match[0] not in _SILENT and fold(match[0]):  # An accent can be a character of its own.
            add(*match.span(), None, None)
    spans.sort(key=lambda span: span.start)
    while spans and spans[-1].text in ("?", ".", "!"):
        spans.pop()
    return spans


def _blanked(text: str, start: int, end: int) -> str:
    # An underscore is no word, and keeps the dash of "10-20" from reading as a minus.
    return text[:start] + "_" * (end - start) + text[end:]

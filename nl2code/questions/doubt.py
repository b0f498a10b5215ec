"""How far a reading can be trusted, and which parts of the question it leaves out."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from operator import mul
from typing import NamedTuple

from nl2code.neural.calibration import Calibrated, probability
from nl2code_executor import Label

from .catalog import Field
from .grammar import Phrase
from .lexicon import Lexicon
from .linking import Links
from .spans import Span
from .values import EXACT

# Numbers that are part of a way to name a pattern: "the middle 50%", "beyond 1.5 IQR".
_PART_OF_NAME = {"iqr": (25, 50, 75), "outliers": (1.5,), "median": (50,), "limit": (1,)}
_PART_OF_NAME |= {"standard_normal": (0, 1), "describe": (5,), "box": (5,), "t_test": (2,)}
_PART_OF_NAME |= {"contingency_table": (2, 3), "anova": (1,), "trimmed_mean": (10,)}
_PART_OF_NAME |= {"confidence_interval": (95,), "hexbin": (2,), "contour": (2,)}
_NAMED, _HINTED, _CLOSE = 0.6, 0.3, 0.3
_SUREST = 0.999
_BEFORE_A_COLUMN = frozenset({"and", "by", "per", "each", "vs", "against", "with", "where", ","})


class Evidence(NamedTuple):
    belief: float
    """The log-odds that the network gives the reading, if no column is missing."""
    missing: float
    """How firmly it holds that words name no column, where the reading has none like them."""
    missing_but_linked: float
    unused_column: float
    """The strongest mention of a column that the reading leaves out."""
    unused_value: float
    weakest_column: float
    """How little the question supports the least supported column of the reading."""
    guessed_value: float
    unread_words: float
    """How many words are rare in questions, and yet stand for nothing in the reading."""
    rival_column: float
    """How well an unused column fits the words that are read as a synonym of another."""
    stray_number: float
    """Whether a column is compared with a number far beyond all that it holds."""


@dataclass(frozen=True)
class Calibration(Calibrated):
    """A logistic model of being right. By default it takes the network at its word."""

    weights: Sequence[float] = (1, -1, -1, 0, 0, 0, 0, 0, 0, -1)
    bias: float = 0

    def confidence(self, evidence: Evidence) -> float:
        # Evidence that a folder has no weight for counts for nothing.
        return probability(self.bias + sum(map(mul, self.weights, evidence)))


class Audit:
    """Compares a reading with all that the question was found to mention."""

    def __init__(
        self,
        spans: Sequence[Span],
        links: Links,
        label: Label,
        fields: Collection[Field],
        used: Collection[Span],
        lexicon: Lexicon,
    ) -> None:
        self._spans = spans
        self._links = links
        self._label = label
        self._lexicon = lexicon
        self._fields = fields
        tables = {field.table for field in fields} | {label.table}
        self._explained = {position for position, span in enumerate(spans) if span in used}
        for item, link in links.items():
            if item in fields or (not isinstance(item, Field) and item.name in tables):
                self._explained |= {p for p, score in link.names.items() if score >= _NAMED}
        self._others = [item for item in links if isinstance(item, Field)]

    def dropped(self) -> list[Span]:
        """The numbers, dates, quotations, cells and columns that the reading makes no use of."""
        exact = {position for position, score in self._unused_values().items() if score == EXACT}
        exact |= {
            position
            for field in self._others
            for position in self._links[field].names
            if field.role != "key"
            and field not in self._fields
            and self._links[field].coverage >= (_HINTED if self._is_listed(position) else _NAMED)
            and self._spans[position].word in self._lexicon.name_words(field.name)
        }
        evaded = self._names_of_unreadable_columns()
        return [
            span
            for position, span in enumerate(self._spans)
            if span.word in evaded
            or (
                position not in self._explained
                and (self._is_literal(position) or (position in exact and self._stands_out(span)))
            )
        ]

    def evidence(
        self, belief: float, missing: Mapping[Phrase, float], has_guessed: bool
    ) -> Evidence:
        mentions = (
            score
            for field in self._others
            for position, score in self._links[field].names.items()
            if position not in self._explained and field not in self._fields
        )
        linked = sum(chance for phrase, chance in missing.items() if self._is_linked(phrase))
        support = [self._links[field].strength for field in self._fields]
        return Evidence(
            _log_odds(belief),
            _firmness(sum(missing.values()) - linked),
            _firmness(linked),
            max(mentions, default=0) ** 2,
            max(self._unused_values().values(), default=0) ** 2,
            1 - min(support, default=1),
            float(has_guessed),
            math.log1p(sum(map(self._is_unread, range(len(self._spans))))),
            max(map(self._rivalry, self._fields), default=0),
            float(any(map(self._meets_a_stray_number, self._fields))),
        )

    def _names_of_unreadable_columns(self) -> set[str]:
        """Where a bad cell makes `amount` text, its synonyms are no stand-in for it."""
        words, tables = self._lexicon.name_words, {field.table for field in self._fields}
        names = (words(f.name) for f in self._others if f.is_unreadable and f.table in tables)
        used = {word for field in self._fields for word in words(field.name)}
        return {name[0] for name in names if len(name) == 1} - used

    def _stands_out(self, span: Span) -> bool:
        """A cell may well hold "total" or "first", and a question may use them for other ends."""
        is_word = span.text.isalpha() and len(span.text) > 1
        return is_word and not self._lexicon.is_everyday(span.word)

    def _is_listed(self, position: int) -> bool:
        """Elsewhere, a part of a name may be a noun for the rows: bookings, in `booking_fee`."""
        return position > 0 and self._spans[position - 1].word in _BEFORE_A_COLUMN

    def _is_unread(self, position: int) -> bool:
        is_linked = any(position in self._links[field].mentions for field in self._fields)
        is_read = is_linked or position in self._explained
        return not is_read and self._stands_out(self._spans[position])

    def _rivalry(self, field: Field) -> float:
        link = self._links[field]
        rivals = (f for f in self._others if f.role == field.role and f not in self._fields)
        scores = (self._links[f].names.get(p, 0) for f in rivals for p in link.mentions)
        return max(max(scores, default=0) - link.strength + _CLOSE, 0)

    def _meets_a_stray_number(self, field: Field) -> bool:
        if not field.bounds or field.kind == "date":
            return False
        low, high = field.bounds
        filters = (step for step in self._label.steps if step.sub_kind == "where")
        values = (v for step in filters if step.columns == (field.name,) for v in step.params)
        numbers = (value for value in values if isinstance(value, int | float))
        return any(max(low - number, number - high) > 2 * (high - low) > 0 for number in numbers)

    def _is_linked(self, phrase: Phrase) -> bool:
        positions = range(self._spans.index(phrase.first), self._spans.index(phrase.last) + 1)
        names = [self._links[field].names for field in self._fields]
        return any(position in scores for scores in names for position in positions)

    def _unused_values(self) -> dict[int, float]:
        scores: dict[int, float] = {}
        for field in self._others:
            for position, score in self._links[field].values.items():
                if position not in self._explained and not self._is_spoken_for(field):
                    scores[position] = max(score, scores.get(position, 0))
        return scores

    def _is_spoken_for(self, field: Field) -> bool:
        """ "Men vs women" names the groups of a column, and picks none of them."""
        exact = sum(score == EXACT for score in self._links[field].values.values())
        is_filter = any(
            step.sub_kind == "where" and field.name in step.columns for step in self._label.steps
        )
        return field in self._fields and not is_filter and 2 <= len(field.values) <= exact

    def _is_literal(self, position: int) -> bool:
        span = self._spans[position]
        if span.period:
            return span.word not in ("may", "today") and span.text != "MAR"
        if not span.number:
            return span.is_quoted and span.text.isalnum()
        neighbours = self._spans[max(position - 1, 0) : position + 2]
        is_glued = any(
            other.text.isalpha() and other.end == span.start for other in neighbours
        ) or span.word in ("1st", "2nd", "3rd")
        is_count = span.text.isalpha() and span.number.value <= 10
        return not (is_glued or is_count or span.number.value in self._implied_numbers())

    def _implied_numbers(self) -> set[float]:
        numbers: set[float] = set()
        for step in self._label.steps:
            numbers.update(_PART_OF_NAME.get(step.sub_kind, ()))
            for value in step.params:
                if isinstance(value, int | float):
                    numbers |= {value, 100 - value} if step.sub_kind == "percentile" else {value}
        return numbers


def _firmness(belief: float) -> float:
    return -math.log1p(-min(belief, _SUREST))


def _log_odds(belief: float) -> float:
    belief = min(max(belief, 1 - _SUREST), _SUREST)
    return math.log(belief / (1 - belief))

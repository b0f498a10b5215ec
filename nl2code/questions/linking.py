"""Link a question's words to the names and the cells of a catalogue.

Links are evidence for the network, which decides what each word means.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from .catalog import Catalog, Field, Relation, truth_of
from .eclipses import eclipses
from .lexicon import Lexicon
from .spans import Span
from .synonyms import key_of
from .values import ALIKE, EXACT, PART, index_values, value_key
from .words import FUNCTION_WORDS, REQUEST_WORDS, singular, spelling_score

Scores = dict[int, float]
"""A strength from 0 to 1 for some positions of the question."""

_LEAST_SIMILARITY = 0.3
_HIGHEST_SIMILARITY = 0.85
_LONGEST_VALUE_SPANS = 10
_MENTION = 0.45
_NEARBY = 3
_LONGEST_WORDING = 4
_LOOSEST_SYNONYM = 0.45
_NO_VALUES = FUNCTION_WORDS | REQUEST_WORDS


@dataclass
class Link:
    """How a question mentions one column or table."""

    coverage: float = 0.0
    """How much of the name the question holds."""
    names: Scores = field(default_factory=dict)
    values: Scores = field(default_factory=dict)
    word_scores: list[float] = field(default_factory=list)
    """The best match of each word of the name."""
    is_eclipsed: bool = False
    """Whether all its mentions are parts of other columns' names."""

    @property
    def mentions(self) -> set[int]:
        return {position for position, score in self.names.items() if score >= _MENTION}

    @property
    def strength(self) -> float:
        return max([0.0, *self.names.values(), *(0.9 * score for score in self.values.values())])


Links = dict[Field | Relation, Link]


def link_question(spans: Sequence[Span], catalog: Catalog, lexicon: Lexicon) -> Links:
    named: list[Field | Relation] = [*catalog.relations, *catalog.fields]
    matcher = _NameMatcher(spans, [item.name for item in named], lexicon)
    links = {item: matcher.link(item.name) for item in named}
    cells = _CellMatcher(spans, lexicon)
    for relation in catalog.relations:
        if len(catalog.relations) > 1:
            _lend_table_name(relation, links)
        for column in relation.fields:
            links[column].values = cells.of(column)
    _dim_eclipsed(links, spans, catalog, lexicon)
    return links


def _dim_eclipsed(links: Links, spans: Sequence[Span], catalog: Catalog, lexicon: Lexicon) -> None:
    mentioned = [column for column in catalog.fields if links[column].mentions]
    for column, taken in eclipses(mentioned, spans, catalog, lexicon):
        link = links[column]
        if link.mentions <= taken and not link.values:
            link.is_eclipsed, link.coverage = True, link.coverage / 2
        link.names |= {position: link.names[position] / 2 for position in taken & link.names.keys()}


def _lend_table_name(relation: Relation, links: Links) -> None:
    """ "Artist name" favours that table's name column, and "artist" alone can mean it too."""
    table = links[relation]
    for column in relation.fields:
        names = links[column].names
        for position, score in names.items():
            beside = max(table.names.get(position + step, 0) for step in (-3, -2, -1, 1, 2, 3))
            names[position] = score * (0.9 + 0.06 * beside + 0.04 * table.coverage)
    if relation.title:
        names = links[relation.title].names
        for position, score in table.names.items():
            names[position] = max(names.get(position, 0), 0.8 * score)


class _NameMatcher:
    def __init__(self, spans: Sequence[Span], names: Iterable[str], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._asked = [span.word for span in spans]
        self._content = [
            position
            for position, word in enumerate(self._asked)
            if word[0].isalpha() and word not in FUNCTION_WORDS
        ]
        self._units = {p for p in self._content if p and spans[p - 1].number}
        vocabulary = sorted({word for name in names for word in lexicon.name_words(name)})
        self._matches: dict[str, Scores] = {word: {} for word in vocabulary}
        self._match_meanings(vocabulary)
        self._match_spellings(vocabulary)
        self._match_initials()
        self._senses = self._find_senses()

    def link(self, name: str) -> Link:
        words = self._lexicon.name_words(name)
        matches = [self._matches[word] for word in words]
        for places, scores in self._synonyms(words):
            for place in places:
                matches[place] = _strongest(matches[place], scores)
        if whole := self._written_as_one(words):
            matches = [{**scores, **whole} for scores in matches]
        word_scores = [max(scores.values(), default=0.0) for scores in matches]
        weights = [_weight(word, len(words)) for word in words]
        if not any(word_scores):
            return Link(word_scores=word_scores)

        def coverage(scores: Iterable[float]) -> float:
            return sum(w * score for w, score in zip(weights, scores, strict=True)) / sum(weights)

        names: Scores = {}
        for scores, best, weight in zip(matches, word_scores, weights, strict=True):
            for position, score in scores.items():
                nearby = coverage(_best_near(position, other) for other in matches)
                # A unit or an initial is a mention only after a number or by the rest of the name.
                is_mention = weight == 1 or nearby > 0.5 or position in self._units
                if score >= best - 0.1 and is_mention:
                    strength = score * (0.6 + 0.4 * nearby / max(score, nearby))
                    names[position] = max(names.get(position, 0), strength)
        return Link(coverage(word_scores), names, {}, word_scores)

    def _match_meanings(self, vocabulary: list[str]) -> None:
        lexicon = self._lexicon
        positions = [p for p in self._content if self._asked[p] not in REQUEST_WORDS]
        asked = [lexicon.respell(self._asked[position]) for position in positions]
        similarities = lexicon.vectors(vocabulary) @ lexicon.vectors(asked).T
        stems = [singular(word) for word in vocabulary]
        for column, word in enumerate(asked):
            if kin := lexicon.synonyms.kinship.get(singular(word)):
                similarities[:, column] += [kin.get(stem, 0) for stem in stems]
        for row, column in np.argwhere(similarities >= _LEAST_SIMILARITY).tolist():
            if _weight(vocabulary[row], 2) == 1 or vocabulary[row] in lexicon.synonyms.kinship:
                score = min(float(similarities[row, column]), _HIGHEST_SIMILARITY)
                self._matches[vocabulary[row]][positions[column]] = score

    def _find_senses(self) -> dict[int, list[tuple[range, int]]]:
        """For each entry of the thesaurus, the runs that it lists, with their number of senses."""
        found = defaultdict(list)
        for run in _runs(self._content):
            words = self._asked[run.start : run.stop]
            if not _NO_VALUES.issuperset(words):
                senses = self._lexicon.synonyms.names.get(key_of(words), ())
                for sense in senses:
                    found[sense].append((run, len(senses)))
        return found

    def _synonyms(self, words: Sequence[str]) -> Iterator[tuple[range, Scores]]:
        """Parts of a name, with their synonyms in the question. Few other senses make it surer."""
        places = [place for place, word in enumerate(words) if word not in FUNCTION_WORDS]
        for part in _runs(places) if self._senses else ():
            said = words[part.start : part.stop]
            senses = self._lexicon.synonyms.names.get(key_of(said), ())
            shared = Counter(found for sense in senses for found in self._senses.get(sense, ()))
            for (run, others), count in shared.items():
                overlap = count / (len(senses) * others) ** 0.5
                score = min(_LOOSEST_SYNONYM + 0.5 * overlap**0.5, _HIGHEST_SIMILARITY)
                yield part, {position: score for position in run if position in self._content}

    def _match_spellings(self, vocabulary: list[str]) -> None:
        by_initial = defaultdict(list)
        for position, word in enumerate(self._asked):
            by_initial[word[0]].append((position, word))
            if word.isdigit() and len(word) == 4 and word[2:] in self._matches:
                self._matches[word[2:]][position] = _HIGHEST_SIMILARITY  # 2014, for `sales_14`
        for word in vocabulary:
            scores = self._matches[word]
            for position, asked in by_initial.get(word[0], ()):
                if score := spelling_score(asked, word):
                    scores[position] = max(score, scores.get(position, 0))

    def _match_initials(self) -> None:
        """Find `bp` in "blood pressure", `los` in "length of stay", `dewpoint` in "dew point"."""
        for start in self._content:
            for end in (p for p in self._content if start < p <= start + 3):
                words = self._asked[start : end + 1]
                initials = "".join(word[0] for word in words)
                for short, score in ((initials, 0.4 + 0.1 * len(words)), ("".join(words), 1.0)):
                    if short in self._matches and short not in FUNCTION_WORDS:
                        self._matches[short] |= dict.fromkeys(range(start, end + 1), score)

    def _written_as_one(self, words: Sequence[str]) -> Scores:
        """Find "bmi" for `body_mass_index`, and "windspeed" for `wind_speed`."""
        if len(words) < 2:
            return {}
        forms = {"".join(word[0] for word in words[:count]): 0.75 for count in (2, 3, 4)}
        forms |= dict.fromkeys(["".join(words), "".join(words) + "s", "".join(words[:2])], 1.0)
        return {p: forms[self._asked[p]] for p in self._content if self._asked[p] in forms}


def _runs(positions: Sequence[int]) -> Iterator[range]:
    """Each stretch between two of the positions that is short enough to be one wording."""
    for index, start in enumerate(positions):
        ends = positions[index : index + _LONGEST_WORDING]
        yield from (range(start, end + 1) for end in ends if end - start < _LONGEST_WORDING)


def _strongest(first: Scores, second: Scores) -> Scores:
    return first | {position: max(s, first.get(position, 0)) for position, s in second.items()}


def _weight(word: str, words_in_name: int) -> float:
    is_minor = word in FUNCTION_WORDS or (len(word) < 3 and word.isalpha() and word != "id")
    return 0.15 if is_minor and words_in_name > 1 else 1


def _best_near(position: int, scores: Scores) -> float:
    return max((s for other, s in scores.items() if abs(other - position) <= _NEARBY), default=0)


class _CellMatcher:
    def __init__(self, spans: Sequence[Span], lexicon: Lexicon) -> None:
        self._spans = spans
        self._lexicon = lexicon
        self._keys = [value_key(span.text) for span in spans]
        self._runs: dict[str, list[range]] = defaultdict(list)
        for start in (position for position, key in enumerate(self._keys) if key):
            key = ""
            for end in range(start, min(start + _LONGEST_VALUE_SPANS, len(spans))):
                key += self._keys[end]
                if self._keys[end] and (end > start or self._could_be_value(start)):
                    self._runs[key].append(range(start, end + 1))
        self._content = [
            position
            for position, span in enumerate(spans)
            if len(span.text) > 2 and span.text.isalpha() and span.word not in _NO_VALUES
        ]
        self._senses: dict[int, list[range]] = defaultdict(list)
        for run in _runs(self._content):
            key = key_of(span.word for span in spans[run.start : run.stop])
            for sense in lexicon.synonyms.values.get(key, ()):
                self._senses[sense].append(run)

    def of(self, column: Field) -> Scores:
        spans = enumerate(self._spans)
        if column.role in ("year", "date"):
            return {p: ALIKE for p, span in spans if span.number and span.number.is_year}
        if column.role == "integer" and "month" in self._lexicon.name_words(column.name)[-1:]:
            return {p: EXACT for p, span in spans if span.period and not span.period.has_year}
        values = column.values
        if column.role == "flag":
            values = tuple(value for value in values if truth_of(value) is None)
        return self._find(values) if values else {}

    def _find(self, values: tuple[str, ...]) -> Scores:
        index = index_values(values, self._lexicon)
        scores: Scores = {}
        for position in self._content:
            if self._keys[position] in index.by_word:
                scores[position] = PART
            elif index.resembles(self._spans[position].word):
                scores[position] = ALIKE
        for sense in self._senses.keys() & index.by_sense.keys():
            for run in self._senses[sense]:
                scores = dict.fromkeys(run, ALIKE) | scores
        for key in self._runs.keys() & index.by_key.keys():
            for run in self._runs[key]:
                scores |= dict.fromkeys(run, EXACT)
        return scores

    def _could_be_value(self, position: int) -> bool:
        """Oregon is OR and a grade is A, but the small words are not."""
        span = self._spans[position]
        is_capital = span.text[0].isupper() and position > 0
        return span.word not in FUNCTION_WORDS or span.is_quoted or is_capital

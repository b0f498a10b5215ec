"""The label parser: a question and a catalogue in, the likeliest labels and their odds out."""

import math
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import NamedTuple

from nl2code.neural.model import Model
from nl2code.neural.prompt import MAX_PIECES, Action
from nl2code_executor import InputError, Label, validate

from .catalog import Catalog, Field, Relation
from .doubt import Audit, Calibration, Evidence
from .features import Scene, build_scene
from .followups import amend
from .grammar import POINTERS, Program, next_terminals, read_program, terminal
from .joins import choose_table, column_name
from .labelling import (
    StepWriter,
    gist,
    label_of,
    meaning,
    repeats_a_column,
    suit_test_to_groups,
)
from .lexicon import Lexicon
from .linking import link_question
from .literals import Literals, Unreadable
from .misfits import lost_unit, why_missing
from .shortlist import shortlist
from .spans import Span, split_question

_BEAM = 8
_TABLES, _COLUMNS = 4, 20
_MOST_ALTERNATIVES = 3
_LEAST_BELIEF = 0.01
_CANT_RUN, _DROPS_A_PART, _TAKES_A_SIBLING = 0.8, 0.8, 0.9
_REFUSALS = {
    "off_topic": "That doesn't read as a question about this data.",
    "inexpressible": "Part of that question asks for something that nl2code can't compute.",
    "changes_data": "nl2code only reads data, and never changes it.",
}
_UNSURE = "The question could be read in more than one way."


class Weighed(NamedTuple):
    label: Label
    evidence: Evidence
    notes: list[str]


@dataclass
class Parse:
    label: Label | None = None
    """The best reading, even where it isn't sure."""
    is_sure: bool = False
    confidence: float = 0.0
    notes: list[str] = field(default_factory=list)
    """Why it isn't sure, or else how it read a value that the data spells differently."""
    alternatives: list[Label] = field(default_factory=list)
    profile_of: str | None = None
    """The table, where the question asks for an overview instead of a label."""
    weighed: list[Weighed] = field(default_factory=list)
    """Every reading that could have been the answer, which is what calibration learns from."""


@dataclass
class _Candidate:
    program: Program
    literals: Literals
    belief: float = 0.0
    label: Label | None = None
    profile_of: str | None = None
    audit: Audit | None = None
    objection: str | None = None
    data_error: InputError | None = None
    implausibility: float = 0.0
    """How much of the belief in it is surely misplaced."""

    @property
    def outcome(self) -> object:
        if self.label:
            return meaning(self.label)
        missing = self.program.missing
        return missing.first if missing else (self.profile_of, self.objection)


class Parser:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.lexicon = Lexicon.load(model.folder)
        self.calibration = Calibration.load(model.folder)

    def parse(
        self,
        question: str,
        catalog: Catalog,
        *,
        table: str | None = None,
        previous: Label | None = None,
    ) -> Parse:
        """`table` fixes the label's table. `previous` is what a follow-up amends.

        Raises InputError where the question is clear, but its column's cells can't be read.
        """
        return _Reading(self, question, catalog, table, previous).parse()


@lru_cache(maxsize=2)
def parser_for(model: Model) -> Parser:
    return Parser(model)


class _Reading:
    """The work on one question."""

    def __init__(
        self,
        parser: Parser,
        question: str,
        catalog: Catalog,
        table: str | None,
        previous: Label | None,
    ) -> None:
        self._parser, self._question, self._catalog = parser, question, catalog
        self._table, self._previous = table, previous
        self._spans = split_question(question)
        self._links = link_question(self._spans, catalog, parser.lexicon)

    def parse(self) -> Parse:
        candidates = self._candidates() if self._spans else []
        if not candidates:
            return Parse(notes=[_REFUSALS["off_topic"]])
        calibration = self._parser.calibration
        # Belief in what can't be meant goes to the rest.
        missing = {each.program.missing: each.belief for each in candidates if each.program.missing}
        misplaced = sum(each.belief * each.implausibility for each in candidates)
        remainder = max(1 - sum(missing.values()) - misplaced, _LEAST_BELIEF)
        candidates.sort(key=lambda each: -each.belief * (1 - each.implausibility))
        likeliest = candidates[0]
        if likeliest.data_error:
            raise likeliest.data_error
        if likeliest.profile_of and likeliest.belief >= calibration.threshold:
            return Parse(is_sure=True, confidence=likeliest.belief, profile_of=likeliest.profile_of)

        weighed = []
        for each, pooled in self._pooled(candidates):
            if each.label and each.audit:
                belief = pooled / remainder
                evidence = each.audit.evidence(belief, missing, each.literals.has_guessed)
                weighed.append(Weighed(each.label, evidence, each.literals.notes))
        weighed.sort(key=lambda each: -calibration.confidence(each.evidence))
        confidence = calibration.confidence(weighed[0].evidence) if weighed else 0.0
        near = [each.label for each in candidates if each.label and each.belief >= _LEAST_BELIEF]
        if confidence >= calibration.threshold:
            label, _, notes = weighed[0]
            others = [other for other in near if other != label][:_MOST_ALTERNATIVES]
            return Parse(label, True, confidence, notes, others, weighed=weighed)
        notes = [likeliest.objection or _UNSURE]
        guess = near[0] if near else None
        return Parse(guess, False, confidence, notes, near[:_MOST_ALTERNATIVES], weighed=weighed)

    def _candidates(self) -> list[_Candidate]:
        """The distinct outcomes, likeliest first. Programs that mean the same pool their belief."""
        scene = self._scene()
        units: dict[str, list[Action]] = {name: [] for name in POINTERS}
        for unit, item in enumerate(scene.units):
            if not (isinstance(item, Span) and self._is_part_of_a_name(unit)):
                units[terminal(item)].append(unit)

        def allowed(prefix: tuple[Action, ...]) -> list[Action]:
            terminals = next_terminals([scene.token(action) for action in prefix])
            return [action for name in terminals for action in units.get(name, [name])]

        outcomes: dict[object, _Candidate] = {}
        for hypothesis in self._parser.model.search(scene.prompt, _BEAM, allowed):
            found = self._candidate(read_program([scene.token(a) for a in hypothesis.actions]))
            outcomes.setdefault(found.outcome, found).belief += math.exp(hypothesis.log_prob)
        return list(outcomes.values())

    def _pooled(self, candidates: list[_Candidate]) -> list[tuple[_Candidate, float]]:
        """The first of each set of readings that differ only in layout, with the set's belief."""
        names = {field.name for field in self._catalog.fields if field.role in ("text", "key")}
        alike: dict[str, list[_Candidate]] = {}
        for each in candidates:
            if each.label and not each.objection:
                alike.setdefault(gist(each.label, names), []).append(each)
        return [(group[0], sum(each.belief for each in group)) for group in alike.values()]

    def _is_part_of_a_name(self, position: int) -> bool:
        """The 2 of "co2" is no value where a column has that name."""
        span, before = self._spans[position], self._spans[position - 1]
        return bool(span.number and before.end == span.start and before.text.isalpha()) and any(
            link.names.get(position, 0) > 0.8 for link in self._links.values()
        )

    def _scene(self) -> Scene:
        home = self._table or (self._previous and self._previous.table)
        required: list[Field | Relation] = [r for r in self._catalog.relations if r.name == home]
        pieces = self._parser.model.vocabulary.pieces
        # Names in other scripts take a word piece for each letter, so fewer of them may fit.
        for columns in (_COLUMNS, _COLUMNS // 4):
            chosen = shortlist(self._catalog, self._links, _TABLES, columns, required)
            scene = build_scene(self._spans, chosen, self._catalog, self._parser.lexicon)
            if sum(len(pieces(segment.text)) for segment in scene.prompt) < MAX_PIECES:
                return scene
        raise InputError("the question is longer than the parser can read")

    def _candidate(self, program: Program) -> _Candidate:
        literals = Literals(self._question, self._spans, self._parser.lexicon)
        candidate = _Candidate(program, literals)
        try:
            if program.missing:
                raise Unreadable(why_missing(literals.text(program.missing), self._catalog))
            if program.refusal:
                raise Unreadable(_REFUSALS[program.refusal])
            if program.clauses[0].head == "profile":
                candidate.profile_of = self._table_of(program)
            else:
                candidate.label = validate(self._label(program, literals), self._catalog.schema)
        except Unreadable as error:
            candidate.objection = str(error)
        except InputError as error:
            candidate.objection = f"The nearest reading can't run: {error}."
            if any(field.is_unreadable for field in program.fields):
                candidate.data_error = error
            else:
                candidate.implausibility = _CANT_RUN
        if label := candidate.label:
            candidate.objection = literals.objection or lost_unit(
                self._spans, self._links, label, self._previous, self._catalog
            )
            fields = set(program.fields)
            lexicon = self._parser.lexicon
            candidate.audit = Audit(self._spans, self._links, label, fields, literals.used, lexicon)
            if dropped := candidate.audit.dropped():
                words = " ".join(span.text for span in dropped)
                candidate.objection = f'The nearest reading makes no use of "{words}".'
                candidate.implausibility = _DROPS_A_PART
            elif any(self._links[field].is_eclipsed for field in fields):
                candidate.objection, candidate.implausibility = _UNSURE, _TAKES_A_SIBLING
        return candidate

    def _label(self, program: Program, literals: Literals) -> Label:
        schema, previous = self._catalog.schema, self._previous
        if program.follows and not previous:
            raise Unreadable("That reads as a follow-up, but there is no earlier answer to change.")
        table = previous.table if previous and program.follows else self._table_of(program)
        if any(map(repeats_a_column, program.clauses)):
            raise InputError("it needs two different columns")
        suit_test_to_groups(program)
        name = partial(column_name, table=table, schema=schema, links=self._links)
        steps = list(map(StepWriter(name, literals).step, program.clauses))
        if previous and program.follows:
            steps = amend(previous, steps, schema, adds=program.adds)
        return label_of(table, steps)

    def _table_of(self, program: Program) -> str:
        if self._table:
            return self._table
        named = program.relation.name if program.relation else None
        first = next((field.table for field in program.fields), self._catalog.relations[0].name)
        return choose_table(program, self._catalog.schema, named or first)

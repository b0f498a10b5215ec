"""Compose questions that only imply a column: "the spiciest dish", or "sales per month"."""

import random
from collections import Counter
from dataclasses import replace
from functools import cache

from .composing import Expansion, Rules, blank_domain, compose, rules
from .notation import ColumnSpec, Domain, Written
from .thesaurus import Concept, concepts

_LETTER = "j"
_MOST_SENSES = 6
_SUPERLATIVES = ("most ", "least ", "best ", "worst ")
_UNITS = ("month", "month", "hour", "day", "week", "quarter", "weekday")
_CALENDAR_SHARE = 0.2


def compose_with_cue(rng: random.Random) -> Written:
    is_calendar = rng.random() < _CALENDAR_SHARE
    grammar, domain = _calendar(rng.choice(_UNITS)) if is_calendar else rng.choice(_grammars())
    return compose(rng, grammar, domain)


@cache
def _calendar(unit: str) -> tuple[Rules, Domain]:
    """A table may keep a unit of time in a column of its own, beside the year."""
    column = replace(blank_domain().columns["i"], name=unit, nouns=[unit])
    return rules() | {"question": rules()["calendar"], "unit": [(unit, "")]}, _with(column)


def _with(column: ColumnSpec) -> Domain:
    return replace(blank_domain(), columns=blank_domain().columns | {_LETTER: column})


@cache
def _grammars() -> list[tuple[Rules, Domain]]:
    """The grammar of phrases, with one concept's adjectives in the place of its own."""
    grammars = []
    for concept in concepts():
        own = _flag_rules(concept) if concept.kind == "b" else _number_rules(concept)
        if concept.kind in "nib" and all(own.values()):
            column = replace(concept.column(concept.names[0]), nouns=concept.names + concept.nouns)
            grammars.append((rules() | own, _with(column)))
    return grammars


def _signed(concept: Concept) -> list[tuple[str, bool]]:
    """Each telling adjective, and whether it stands for high values. "Largest" fits anything."""
    telling = (cue for cue in concept.cues if _senses()[cue] <= _MOST_SENSES)
    return [(cue[1:], cue[0] == "+") for cue in telling if cue[0] in "+-"]


@cache
def _senses() -> Counter[str]:
    return Counter(cue for concept in concepts() for cue in concept.cues)


def _flag_rules(concept: Concept) -> Rules:
    flags = [(word, f"{_LETTER} = {str(is_true).lower()}") for word, is_true in _signed(concept)]
    return {"question": rules()["flagged"], "flag": flags}


def _number_rules(concept: Concept) -> Rules:
    extremes: list[Expansion] = []
    comparisons: list[Expansion] = []
    measures: list[Expansion] = []
    for word, is_high in _signed(concept):
        order, operator = ("desc", ">") if is_high else ("asc", "<")
        if word.endswith("est") or word.startswith(_SUPERLATIVES):
            superlative = word
        elif " " in word or word.endswith("er"):
            continue
        else:
            measures += [(word, _LETTER)] * is_high
            if any(other != word and other.startswith(word[:-1]) for other, _ in _signed(concept)):
                continue
            superlative = f"most {word}"
            extremes.append((f"least {word}", f"{_LETTER} {'asc' if is_high else 'desc'}"))
        extremes.append((superlative, f"{_LETTER} {order}"))
        if superlative.startswith("most "):
            comparisons.append((f"more {superlative[5:]} than", f"{_LETTER} {operator}"))
        elif " " not in superlative and superlative not in ("best", "worst"):
            comparisons.append((f"{superlative[:-2]}r than", f"{_LETTER} {operator}"))
    own = {"extreme": extremes, "beyond-n": comparisons, "measure": measures}
    own = {name: choices for name, choices in own.items() if choices}
    questions = [choice for choice in rules()["implied"] if any(f"<{n}>" in choice[0] for n in own)]
    return own | {"question": questions}

"""Compose questions from phrases.txt, so that every pattern meets every clause."""

import random
import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from pathlib import Path

from nl2code.questions.numbers import NUMBER_WORDS

from .notation import Domain, Written, read_line, read_question

_REFERENCE = re.compile(r"<(?P<rule>[a-z?-]+)\d?(?::(?P<letter>[a-z]?))?>")
_CHOICE = re.compile(r"\(([^()]*)\)")
_IN_WORDS = {number: word for word, number in NUMBER_WORDS.items()}
_DAY_FORMATS = ["%Y-%m-%d", "%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%m/%d/%Y"]

Expansion = tuple[str, str]
"""Some words of a question, and their part of the label."""
Rules = dict[str, list[Expansion]]


def compose(rng: random.Random, grammar: Rules, domain: Domain) -> Written:
    """A question whose columns and values are blanks, for a real schema to fill."""
    text, label = expand("question", rng, grammar)
    label = "; ".join(filter(None, map(str.strip, label.split(";"))))
    return read_question(f"{text} => {label}", domain)


def expand(rule: str, rng: random.Random, grammar: Rules, letter: str = "") -> Expansion:
    if rule in _LITERALS:
        return _LITERALS[rule](rng)
    text, label = (side.replace("$", letter) for side in rng.choice(grammar[rule]))
    text = _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), text)
    parts: dict[str, Expansion] = {}

    def words(reference: re.Match[str]) -> str:
        parts[reference[0]] = expand(reference["rule"], rng, grammar, reference["letter"] or "")
        return parts[reference[0]][0]

    text = " ".join(_REFERENCE.sub(words, text).split()).replace(" ,", ",")
    return text, _REFERENCE.sub(lambda reference: parts[reference[0]][1], label)


@cache
def rules() -> Rules:
    found: Rules = {}
    for line in Path(__file__).with_name("phrases.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("@"):
            choices = found[line[1:]] = []
        elif line and found:
            odds = re.match(r"(\d+)\* ?", line)
            text, _, label = line[odds.end() if odds else 0 :].partition(" => ")
            choices += [(text, label)] * (int(odds[1]) if odds else 1)
    return found


@cache
def blank_domain() -> Domain:
    domain = Domain(is_blank=True)
    for line, _ in rules()["schema"]:
        read_line(line, domain)
    return domain


def _one_of(*numbers: int) -> Callable[[random.Random], Expansion]:
    return lambda rng: (text := str(rng.choice(numbers)), text)


def _small(rng: random.Random) -> Expansion:
    number = rng.choice([2, 3, 3, 4, 5, 5, 6, 7, 8, 10, 10, 12, 15, 20, 25, 30, 40, 50])
    return _IN_WORDS.get(number, str(number)) if rng.random() < 0.2 else str(number), str(number)


def _number(rng: random.Random) -> Expansion:
    digits = rng.randint(1, 99)
    value, spellings = rng.choice(
        [
            (digits, ["{}", "{}", "{}", "{}%", "${}"]),
            (digits // 10, ["{}"]),
            (digits / 10, ["{}", "{}", "{}%"]),
            (-digits, ["{}"]),
            (digits * 10, ["{}", "{}", "{} kg"]),
            (digits * 100, ["{}", "{:,}"]),
            (digits * 1000, ["{}", "${:,}", f"{digits}k"]),
            (digits * 10**6, [f"{digits} million", f"{digits}M"]),
        ]
    )
    return rng.choice(spellings).format(value), str(value)


def _any_day(rng: random.Random) -> date:
    return date(1995, 1, 1) + timedelta(days=rng.randrange(11_000))


def _day(rng: random.Random) -> Expansion:
    day = _any_day(rng)
    return day.strftime(rng.choice(_DAY_FORMATS)), str(day)


def _month(rng: random.Random) -> Expansion:
    day = _any_day(rng)
    return day.strftime(rng.choice(["%B %Y", "%b %Y"])), f"{day:%Y-%m}"


_LITERALS: dict[str, Callable[[random.Random], Expansion]] = {
    "n": _number,
    "small": _small,
    "day": _day,
    "month": _month,
    "year": _one_of(*range(1950, 2027), *range(2005, 2027)),
    "pct": _one_of(5, 10, 15, 20, 25, 30, 35, 40, 60, 65, 70, 75, 80, 85, 90, 90, 95, 95, 98, 99),
    "cut": _one_of(5, 10, 10, 15, 20, 25),
    "level": _one_of(80, 90, 95, 98, 99),
}

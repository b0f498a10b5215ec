"""Questions that ask of a column what its cells can't give: months of numbers, a mean of words."""

import re
from collections.abc import Sequence

from nl2code_executor import PARTS, PERIODS, Label, Step

from .catalog import Catalog, Field
from .joins import KEYED_PLOTS
from .linking import Links
from .spans import Span
from .words import singular, spelling_score, split_words

_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_WEEKDAY = "(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
# The cells that show a column to be in a unit of time, whatever its name.
_CELLS = {
    "year": r"\D*(1[5-9]|20)\d\d(/\d\d)?",
    "quarter": r".*q[1-4].*",
    "month": rf"[-\d ]*{_MONTH}[-\d ]*|\d{{4}}[-/m]?(0[1-9]|1[0-2])|\d\d?/\d{{4}}",
    "week": r"[-\d ]*w(k|eek)? ?\d\d?",
    "day": _WEEKDAY,
    "weekday": _WEEKDAY,
    "hour": r"\d\d?(:00| ?[ap]m)",
}
_ADVERBS = {f"{unit}ly": unit for unit in _CELLS} | {"daily": "day", "annual": "year"}
_BEFORE_A_KEY = ("by", "per", "each", "every", "which", "what")
_GROUPING = (*KEYED_PLOTS, "frequency_table", "mode")


def lost_unit(
    spans: Sequence[Span], links: Links, label: Label, previous: Label | None, catalog: Catalog
) -> str | None:
    """Why "by month" can't be had, where the label takes a column that has no months for it."""
    words = (_ADVERBS.get(span.word, singular(span.word)) for span in spans)
    units = {position: word for position, word in enumerate(words) if word in _CELLS}
    if not units:
        return None
    # A follow-up needn't name the columns that it keeps.
    steps = [step for step in label.steps if not (previous and step in previous.steps)]
    fields = _stand_ins(label.table, steps, catalog)
    given = {field: {u for u in units.values() if _is_in(u, field)} for field in fields}
    for position, unit in units.items():
        if any(unit in some for some in given.values()):
            continue
        is_key = position > 0 and spans[position - 1].word in _BEFORE_A_KEY
        for field in fields:
            link = links[field]
            is_named = link.mentions - units.keys() or (field.kind == "text" and link.values)
            if (is_key or position in link.mentions) and not (is_named or given[field]):
                held = "years" if field.role == "year" else "text" if field.values else "numbers"
                return f"Column {field.name!r} holds {held} and not dates, so it gives no {unit}s."
    return None


def why_missing(words: str, catalog: Catalog) -> str:
    """The network can't point at text where numbers are due, so it calls such a column missing."""
    said = _stems(words)
    for field in catalog.fields:
        if field.values and said and said <= _stems(field.name):
            if problem := catalog.schema.table(field.table).column(field.name).problem:
                return f"Column {field.name!r} was read as text: it {problem}."
            if said == _stems(field.name):
                odd = next((cell for cell in field.values if cell[:1].isalpha()), field.values[0])
                return f"Column {field.name!r} holds text, such as {odd[:60]!r}, and not numbers."
    return f'No column or value matches "{words}".'


def _stand_ins(table: str, steps: Sequence[Step], catalog: Catalog) -> list[Field]:
    """The columns that may be doing a date's work: group keys, and the divisor of "per day"."""
    names: list[object] = []
    for step in steps:
        if step.sub_kind == "group_by":
            if any(param in PERIODS + PARTS for param in step.params):
                return []
            names += step.columns
        names += step.columns[: step.sub_kind in _GROUPING]
        divisors = (c[2] for c in step.columns if isinstance(c, tuple) and c[0] == "/")
        names += (name for name in divisors if "date" in _stems(str(name)))
    found = (catalog.schema.resolve(table, name) for name in names if isinstance(name, str))
    places = {(each.table, each.column.name) for each in found}
    return [field for field in catalog.fields if (field.table, field.name) in places]


def _is_in(unit: str, field: Field) -> bool:
    words = split_words(field.name)
    if field.kind == "date" or any(unit in word or spelling_score(unit, word) for word in words):
        return True
    if field.role == "year":
        return unit == "year"
    cells = field.values or [f"{end:.15g}" for end in field.bounds or ()]
    return 2 * sum(bool(re.fullmatch(_CELLS[unit], cell.lower())) for cell in cells) > len(cells)


def _stems(text: str) -> set[str]:
    return set(map(singular, split_words(text)))
